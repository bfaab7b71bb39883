"""The result of a decomposition."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from jaxjerk.decomposition.result.contents import FitContents
from jaxjerk.decomposition.result.counts import count_probabilities
from jaxjerk.decomposition.result.document import FORMAT, as_json
from jaxjerk.decomposition.result.evaluation import evaluate
from jaxjerk.decomposition.result.measures import Measures, measures, submovement_columns
from jaxjerk.decomposition.result.summary import summary
from jaxjerk.errors import FileError
from jaxjerk.files import write_atomically, writing_to
from jaxjerk.origin import as_stored
from jaxjerk.recording import Floats

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Fit(FitContents):
    """The result of a decomposition: submovements in onset order, with their errors.

    Times are on the recording's clock, and vectors are in its unit and frame. Arrays are NumPy float64, and are None
    where the recording lacks that channel. In shapes, k is the number of submovements and d that of the dimensions.
    A fit of velocities starts at position 0.

    Jumps and long gaps split a fit into `segments`. With more than one, `model`, `weights`, `error_by_count` and
    `samples` raise an error, and must be taken from each segment.
    """

    def __repr__(self) -> str:
        return summary(self)

    def position(self, time: ArrayLike) -> Floats:
        """Return (..., d) positions at times of any shape. Between two segments, the last pose is held."""
        return self._evaluate("position", time)

    def velocity(self, time: ArrayLike) -> Floats:
        """Return (..., d) velocities at times of any shape. Between two segments, they are 0."""
        return self._evaluate("velocity", time)

    def rotation(self, time: ArrayLike) -> Floats:
        """Return (..., 4) quaternions (w, x, y, z) at times of any shape."""
        return self._evaluate("rotation", time)

    def angular_velocity(self, time: ArrayLike) -> Floats:
        """Return (..., 3) angular velocities at times of any shape, in radians per second and in the world frame."""
        return self._evaluate("angular_velocity", time)

    def to_frame(self) -> "pd.DataFrame":
        """Return a DataFrame with a row for each submovement, which holds its measures and standard errors."""
        from jaxjerk.decomposition.result.frame import data_frame  # pandas is slow to load

        return data_frame(submovement_columns(self))

    def measures(self) -> Measures:
        """Return the measures of the whole recording."""
        return measures(self)

    @property
    def count_probabilities(self) -> "pd.Series[float]":
        """The probability of each true number of submovements, as a Series by count."""
        import pandas as pd  # slow to load

        counts, probabilities = count_probabilities(self)
        return pd.Series(probabilities, pd.Index(counts, name="count"), name="probability")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that `jaxjerk.load` reads back exactly. It replaces no file but an earlier result."""
        path = Path(path)
        with writing_to(path):
            if path.is_file() and (earlier := path.read_bytes()) and not _is_result(earlier):
                raise FileError(f"{path} is not a jaxjerk fit, so it is not replaced: choose another name")
        write_atomically(path, stored_at(self, path))

    def _evaluate(self, quantity: str, time: ArrayLike) -> Floats:
        return evaluate(quantity, [(part.start, part.end, part.model) for part in self.segments], time)


def stored_at(fit: Fit, path: Path) -> bytes:
    """Return the content of a result at that path, from which it names its recording."""
    return as_json(replace(fit, source=as_stored(fit.source, path))).encode()


def _is_result(content: bytes) -> bool:
    try:
        return json.loads(content)["format"] == FORMAT
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
