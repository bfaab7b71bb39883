"""What is final of a stream's segment: its submovements, and the samples that they have been scored on."""

from array import array
from functools import partial
from typing import Any

import numpy as np

from jaxjerk.decomposition.result import Segment
from jaxjerk.decomposition.result.segment import Assessment, ErrorByCount, StandardErrors, pacing_fields
from jaxjerk.fit.assessment.probability import Chances
from jaxjerk.fit.pacing.reading import steady_pacing
from jaxjerk.fit.travel import vectors
from jaxjerk.geometry import host_quaternion
from jaxjerk.model.objective import PLAIN, Samples
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Indices
from jaxjerk.stream.vias import relinked, sliced


class Ledger:
    """The record of one segment. Its times count from `start`."""

    def __init__(self, start: float, rest: Submovements) -> None:
        self.start, self.end, self.count, self.samples = start, start, 0, 0
        self.recent = rest  # the submovements that may still be under way in a window, from the via before them
        self.last_onset, self.weights = -np.inf, PLAIN
        self.squares = np.zeros((rest.displacement is not None) + (rest.rotvec is not None))
        self.pacing = steady_pacing(0.0, len(self.squares))
        self._origin, self._rows, self._runs = rest, array("d"), array("q")

    def move_start(self, rest: Submovements) -> None:
        self.recent = self._origin = rest

    def add(self, model: Submovements, errors: StandardErrors, chances: Chances) -> None:
        rows = np.column_stack([model.onset, model.duration, vectors(model)])
        doubts = (part[: len(rows)] for part in (*chances, *errors) if part is not None)
        self._rows.extend(np.column_stack([rows, *doubts]).flat)
        rows = np.concatenate([np.column_stack([*self.recent[:2], vectors(self.recent)]), rows])
        self.recent = relinked(self.recent, rows[:, 0], rows[:, 1], rows[:, 2:])
        self.count, self.last_onset = self.count + len(model.onset), model.onset[-1]

    def less_final(self, samples: Samples) -> Samples:
        """Return the motion that is left for later submovements, which starts from 0 and the identity."""
        model, time = self.recent, samples.time - self.start
        progress, position, rotation = model.profile.on_host(time, model.onset, model.duration), None, None
        if samples.position is not None:
            position = samples.position - model.start_position - progress @ model.displacement
        if samples.rotation is not None:
            pose = model.start_rotation[None]
            for share, rotvec in zip(progress.T, model.rotvec, strict=True):
                pose = host_quaternion.multiply(host_quaternion.from_rotvec(np.outer(share, rotvec)), pose)
            rotation = host_quaternion.multiply(samples.rotation, host_quaternion.conjugate(pose))
        return Samples(time, position, rotation, None, samples.weight)

    def score(self, samples: Samples, index: Indices) -> None:
        """Add up the errors of samples that no later submovement reaches, and drop what has ended before them."""
        time, position, rotation, *_ = self.less_final(samples)
        angles = None if rotation is None else host_quaternion.between(np.eye(1, 4), rotation)
        self.squares += [np.sum(misses**2) for misses in (position, angles) if misses is not None]
        self.end, self.samples = float(samples.time[-1]), self.samples + len(index)
        for row in index.tolist():
            if self._runs and self._runs[-1] == row:
                self._runs[-1] += 1
            else:
                self._runs.extend([row, row + 1])
        ended = np.logical_and.accumulate(self.recent.onset + self.recent.duration < time[-1])
        self.recent = sliced(self.recent, int(ended.sum()), len(ended))

    def segment(self) -> Segment:
        origin, dims = self._origin, vectors(self._origin).shape[1]
        widths = dict.fromkeys([*Chances._fields, "onset", "duration"], 1)
        for vector, size in (("displacement", "amplitude"), ("rotvec", "angle")):
            widths |= {} if getattr(origin, vector) is None else {vector: getattr(origin, vector).shape[1], size: 1}
        table = np.array(self._rows).reshape(self.count, 2 + dims + sum(widths.values()))
        model = relinked(origin, table[:, 0], table[:, 1], table[:, 2 : 2 + dims])._replace(active=np.ones(self.count))
        parts = zip(widths, np.split(table[:, 2 + dims :], np.cumsum([*widths.values()])[:-1], axis=1), strict=True)
        doubts = {name: part if name in ("displacement", "rotvec") else part[:, 0] for name, part in parts}
        chances = Chances(*map(doubts.pop, Chances._fields))
        rows = np.concatenate([np.arange(*run) for run in np.reshape(self._runs, (-1, 2))])
        scores = ErrorByCount(np.array([self.count]), *self.by_channel(np.sqrt(self.squares / self.samples)[:, None]))
        assess, pacing = partial(Assessment, StandardErrors(**doubts), {}, chances), pacing_fields(self.pacing, model)
        return Segment(self.start, self.end, rows, model, self.weights, scores, assess, **pacing)

    def by_channel(self, values: Any) -> tuple[Any, Any]:
        """Split values by channel into the position's and the rotation's, with None for a missing one."""
        origin = self._origin
        return None if origin.displacement is None else values[0], None if origin.rotvec is None else values[-1]
