"""`stack`: recordings as the padded arrays that `fit_batch` takes."""

import logging
import numbers
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from jaxjerk.decomposition.checks import MOST_SAMPLES, cleaned
from jaxjerk.decomposition.options import Options
from jaxjerk.errors import OptionError, RecordingError
from jaxjerk.recording import Floats, Recording
from jaxjerk.tracking.cleaning import samples_at
from jaxjerk.tracking.joining import joined

log = logging.getLogger(__name__)
CHANNELS = ("position", "rotation", "velocity")


def stack(
    recordings: Iterable[Recording] | Mapping[Any, Recording] | Recording,
    *,
    samples: int | None = None,
    duration: tuple[float, float] | None = None,
    noise: float | None = None,
    rotation_noise: float | None = None,
    drop_outliers: bool = True,
    drop_repeats: bool = True,
    drop_frozen: bool = True,
    split_at_jumps: bool = True,
    split_at_gaps: bool = True,
) -> dict[str, Any]:
    """Return the keyword arguments of `fit_batch`, with a trial for each recording, in order, and its samples in place.

    Each trial is timed from its first sample, so that float32 can hold it. Padding, missing samples and the tracking
    faults that `decompose` leaves out get a weight of 0, and finite values. Where `decompose` would start a new
    segment, the later samples are shifted to go on from the earlier ones, so that the break is not fitted as motion.
    A recording that cannot be fitted is named in a warning, and its weights are all 0, which gives it a `Status`.

    The options from `duration` on are those of `Options`. The first three are passed on to `fit_batch` too.

    Args:
        recordings: with the same channels and unit. Of a dict, such as `read` returns, the values are taken.
        samples: the length to pad to, by default the longest recording's. Batches of one shape share a compilation.

    >>> time = 1.75e9 + np.arange(100) / 100
    >>> batch = stack([Recording(time[:size], position=np.sin(time[:size])) for size in (100, 80)])
    >>> print(batch["position"].shape, batch["time"][:, 0], batch["weight"].sum(axis=1))
    (2, 100, 1) [0. 0.] [100.  80.]
    """
    shared: dict[str, Any] = {"duration": duration, "noise": noise, "rotation_noise": rotation_noise}
    options = Options(
        **shared,
        drop_outliers=drop_outliers,
        drop_repeats=drop_repeats,
        drop_frozen=drop_frozen,
        split_at_jumps=split_at_jumps,
        split_at_gaps=split_at_gaps,
    )
    trials = _alike(recordings)
    batch, failures = _blank(trials, samples), []
    for index, recording in enumerate(trials):
        try:
            _fill({name: array[index] for name, array in batch.items()}, recording, options)
        except RecordingError as error:
            failures.append(f"{_named(index, recording)}: {error}")
    if len(failures) == len(trials):
        raise RecordingError(f"no recording can be fitted. {failures[0]}")
    for failure in failures:
        log.warning(f"No fit will be made of {failure}")
    return batch | {name: getattr(options, name) for name, value in shared.items() if value is not None}


def _alike(given: Any) -> list[Recording]:
    given = given.values() if isinstance(given, Mapping) else given
    recordings = list(given) if isinstance(given, Iterable) else [given]
    if not recordings:
        raise RecordingError("there are no recordings to stack")
    firsts = dict[str, tuple[int, str]]()
    for index, one in enumerate(recordings):
        if not isinstance(one, Recording):
            raise RecordingError(f"recordings[{index}] must be a jaxjerk.Recording, not {type(one).__name__}")
        # A unit that is not known may be any, and a rotation has none.
        unit = None if one.position is None and one.velocity is None else one.unit
        for kind, own in {"channels": one.channels, "unit": unit}.items():
            if own is not None and own != (first := firsts.setdefault(kind, (index, own)))[1]:
                raise RecordingError(
                    f"the trials of a batch must have the same {kind}, but {_named(first[0], recordings[first[0]])} "
                    f"has {first[1]} and {_named(index, one)} has {own}: stack each kind apart, or use decompose_many"
                )
    return recordings


def _named(index: int, recording: Recording) -> str:
    return f"recordings[{index}]" + f" ({recording.name})" * bool(recording.name)


def _blank(recordings: list[Recording], samples: int | None) -> dict[str, Floats]:
    longest = max(len(one.time) for one in recordings)
    if samples is not None and not (isinstance(samples, numbers.Integral) and samples >= longest):
        raise OptionError(f"samples must be a whole number of at least {longest}, the longest length, not {samples!r}")
    shape = len(recordings), int(samples or longest)
    if shape[0] * shape[1] > MOST_SAMPLES:
        raise RecordingError(
            f"{shape[0]:,} trials padded to {shape[1]:,} samples are past the limit of {MOST_SAMPLES:,} in all: "
            "stack fewer at a time, and those of similar lengths together"
        )
    channels = {name: part for name in CHANNELS if (part := getattr(recordings[0], name)) is not None}
    batch = {name: np.zeros((*shape, part.shape[1])) for name, part in channels.items()}
    if "rotation" in batch:
        batch["rotation"][..., 0] = 1
    return {"time": np.zeros(shape), **batch, "weight": np.zeros(shape)}


def _fill(trial: dict[str, Floats], recording: Recording, options: Options) -> None:
    """Write a recording into the rows of its trial. A sample that is left out repeats the last one that is kept."""
    stamped, places = np.flatnonzero(np.isfinite(recording.time)), np.arange(len(trial["time"]))
    trial["time"][:] = np.interp(places, stamped, recording.time[stamped] - recording.time[stamped[0]])
    segments, _ = cleaned(recording, options)
    whole = joined([samples_at(recording, rows)._replace(time=trial["time"][rows]) for rows in segments])
    kept = np.concatenate(segments)
    trial["weight"][kept] = 1 if recording.weight is None else recording.weight[kept]
    latest = np.maximum(np.searchsorted(kept, places, side="right") - 1, 0)
    for name in trial.keys() & CHANNELS:
        trial[name][:] = getattr(whole, name)[latest]
