"""The studies that a config can name.

A study is a function `run(settings, seed, out)`. Its settings are a frozen dataclass, whose fields are the config's
keys, and whose `__post_init__` raises a `JaxJerkError` for what is impossible. A dataclass among them is a table,
a `Path` is an input file, and a `tuple[Path, ...]` also takes patterns.

The study writes its results into the folder `out`, and reports through `logging`. A file or folder whose name starts
with a dot is not published as a result, and is kept for the next run.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

from jaxjerk.experiments import fusion, gallery, smoothness
from jaxjerk.experiments.calibration import study as calibration
from jaxjerk.experiments.designs import adaptation, aiming, drawing, pointing
from jaxjerk.experiments.learning import study as learning
from jaxjerk.experiments.sweep import study as decomposition

STUDIES: dict[str, Callable[[Any, int, Path], None]] = {
    "decomposition": decomposition.run,
    "aiming": aiming.run,
    "pointing": pointing.run,
    "adaptation": adaptation.run,
    "drawing": drawing.run,
    "fusion": fusion.run,
    "gallery": gallery.run,
    "smoothness": smoothness.run,
    "calibration": calibration.run,
    "learning": learning.run,
}


def settings_of(study: str) -> type:
    return get_type_hints(STUDIES[study])["settings"]
