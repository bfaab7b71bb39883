"""`Stream`: samples in as they arrive, submovements out as they become certain."""

import numbers
import reprlib
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from jaxjerk.decomposition import checks
from jaxjerk.decomposition.calls import StreamCall
from jaxjerk.decomposition.options import Options
from jaxjerk.decomposition.result import Fit
from jaxjerk.errors import JaxJerkError, OptionError, RecordingError
from jaxjerk.fit.travel import vectors
from jaxjerk.keywords import constructed_like, within
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats, Recording
from jaxjerk.runtime.threads import single_threaded_blas
from jaxjerk.scipy_rotation import SciPyRotations
from jaxjerk.stream.feed import Feed
from jaxjerk.stream.follower import rehearse
from jaxjerk.stream.prediction.predictor import Prediction, Predictor
from jaxjerk.stream.schedule import Schedule
from jaxjerk.stream.segments import Released, Segments
from jaxjerk.stream.vias import relinked, sliced

COVERAGES = (0.01, 0.999)  # a stream sees too few errors to know rarer ones
STAMP_ROUNDING = 1e-6  # seconds: a time that is so little before the last sample is taken as that sample's
NEED_THE_END = ("count", "tolerance", "rotation_tolerance", "endpoint_weight", "time_range_weight")


class Update(NamedTuple):
    """What a push changed. Models hold NumPy arrays on the caller's clock, and start from the via pose before them."""

    final: Submovements  # those that became final in this push
    pending: Submovements  # those that may still change
    end_position: Floats | None  # where the final and pending submovements lead; None before the first sample
    end_rotation: Floats | None  # the same, as a quaternion (w, x, y, z)
    segment: int  # the number of the segment that `pending` belongs to
    final_by_segment: dict[int, Submovements]  # `final` in parts, should one push span a jump


class Stream:
    """Decompose a position, a rotation or both while they are recorded. Making one compiles all that it needs.

    It takes the options of `decompose`, except for those that need the whole recording: `count`, the tolerances,
    `endpoint_weight`, `time_range_weight` and `rotation_timing`.
    """

    @constructed_like(StreamCall)
    def __init__(self, **options: Any) -> None:
        StreamCall.check_keywords(options)
        call = StreamCall(**options)
        chosen, dims, rotation, delay, refresh = call.options(), call.dims, call.rotation, call.delay, call.refresh
        name, unit, frame = call.name, call.unit, call.frame
        self._labels: dict[str, Any] = {"name": str(name), "unit": unit and str(unit), "frame": frame and str(frame)}
        _check_suited(chosen, dims, rotation)
        self._schedule = Schedule(chosen, delay, refresh)
        self._options = chosen
        self._feed = Feed(self._options, self._schedule, dims, rotation)
        self._rest, self._segments = (
            rehearse(self._options, dims, rotation),
            Segments(self._feed, bool(dims) + rotation),
        )
        self._predictor = Predictor(self._feed, self._segments)
        self._now = self._followed = -np.inf
        self._fit: Fit | None = None

    def push(
        self, time: ArrayLike, position: ArrayLike | None = None, rotation: ArrayLike | SciPyRotations | None = None
    ) -> Update:
        """Take one sample, or arrays as `Recording` does. A push that is refused changes nothing."""
        samples = self._checked(time, position, rotation)
        with single_threaded_blas():
            final = [] if samples is None else self._taken(samples)
            final += self._segments.release(self._now - self._schedule.delay)
        follower, number = self._segments.follower, len(self._segments.finished)
        pending, end = follower.outlook() if follower else (self._rest, self._feed.latest())
        parts = {own: _joined([model for _, model in run]) for own, run in groupby(final, itemgetter(0))}
        released = _joined([*parts.values()]) if parts else sliced(pending, 0, 0)
        return Update(released, pending, end.start_position, end.start_rotation, number, parts)

    def predict(self, time: ArrayLike, coverage: float = 0.95) -> Prediction:
        """Return where the body is expected to be, starting exactly from its last sample. This changes nothing.

        Args:
            time: seconds on the samples' clock, from the last sample on; one time, or an array of any shape.
            coverage: the probability that the true pose lies within the returned radii, from 0.01 to 0.999.
        """
        self._check_open()
        coverage = within("coverage", coverage, *COVERAGES)
        if not len(self._feed.time):
            raise RecordingError("this stream has no usable sample yet: push one before asking for a prediction")
        ahead = _seconds_after(self._feed.time[-1], time)
        parts = self._predictor.predict(ahead.ravel(), coverage)
        return Prediction._make(
            None if part is None else part.reshape(ahead.shape + part.shape[1:])[()] for part in parts
        )

    def close(self) -> Fit:
        """Make the pending submovements final, and return the whole result."""
        feed, ledgers = self._feed, self._segments.finished
        if self._fit is None:
            if not self._begun:
                checks.check_clock(feed.time, feed.total - len(feed.time), self._options)
            with single_threaded_blas():
                self._segments.follow(last=True)
            squares = sum(ledger.squares for ledger in ledgers) / sum(ledger.samples for ledger in ledgers)
            rms, rotation_rms = ledgers[0].by_channel(np.sqrt(squares).tolist())
            segments = tuple(ledger.segment() for ledger in ledgers)
            self._fit = Fit(segments, rms, rotation_rms, feed.report(), self._options, **self._labels)
        return self._fit

    @property
    def _begun(self) -> bool:
        return bool(self._segments.follower or self._segments.finished)

    def _taken(self, samples: Recording) -> list[Released]:
        feed, rows, final = self._feed, np.flatnonzero(samples.usable), list[Released]()
        values = np.hstack([part for part in (samples.position, samples.rotation) if part is not None])
        time, done = samples.time[rows], 0
        while done < len(rows):
            hop = slice(done, int(np.searchsorted(time, time[done] + self._schedule.hop, "right")))
            feed.extend(time[hop], values[rows[hop]], feed.total + rows[hop])
            if feed.time[-1] - self._followed >= 0.999 * self._schedule.refresh:  # stamps are rounded
                final, self._followed = final + self._segments.follow(), feed.time[-1]
                self._predictor.observe()
            done = hop.stop
        feed.total, self._now = feed.total + len(samples.time), float(np.nanmax(samples.time))
        return final

    def _check_open(self) -> None:
        if self._fit is not None:
            raise JaxJerkError("this stream is closed")

    def _checked(self, time: Any, position: Any, rotation: Any) -> Recording | None:
        self._check_open()
        dims, turns = self._feed.dims, self._rest.rotvec is not None
        if (position is not None, rotation is not None) != (dims > 0, turns):
            wanted = f"Stream(dims={0 if position is None else dims or 3}, rotation={rotation is not None})"
            raise RecordingError(f"this stream has dims={dims} and rotation={turns}: these samples need a {wanted}")
        if np.ndim(time) == 0:
            time, position, rotation = (None if part is None else [part] for part in (time, position, rotation))
        if not len(time):
            return None
        samples = Recording(time, position=position, rotation=rotation)
        if samples.position is not None and samples.position.shape[1] != dims:
            raise RecordingError(f"this stream has dims={dims}, but the position has {samples.position.shape[1]}")
        if (first := np.nanmin(samples.time)) < self._now:
            raise RecordingError(f"time goes backwards, from {self._now} to {first}: start another stream there")
        checks.check_channels(samples, np.flatnonzero(samples.usable), self._options)
        if not self._begun:
            checks.check_rate(np.append(self._feed.time, samples.time[samples.usable]), self._options)
        return samples


def _seconds_after(last: float, time: Any) -> Floats:
    try:
        ahead = np.asarray(time, float) - last
    except (TypeError, ValueError, OverflowError):
        raise OptionError(f"time must be a number or an array of numbers, not {reprlib.repr(time)}") from None
    if not np.isfinite(ahead).all():
        raise OptionError("the times of a prediction must be finite numbers")
    if np.any(ahead < -STAMP_ROUNDING):
        raise OptionError(
            f"a prediction starts at the last sample, at {last} s, and {last + ahead.min()} s is before it: "
            "give times on the samples' clock, not seconds ahead"
        )
    return np.maximum(ahead, 0)


def _check_suited(options: Options, dims: Any, rotation: Any) -> None:
    if not isinstance(dims, numbers.Integral) or not isinstance(rotation, bool):
        raise OptionError(f"dims must be a whole number, and rotation True or False, not {dims!r} and {rotation!r}")
    within("dims", dims, not rotation, checks.MOST_DIMENSIONS)
    for name in NEED_THE_END:
        if getattr(options, name) != getattr(Options, name):
            raise OptionError(f"{name} needs a whole recording. For fewer submovements in a stream, raise noise")
    if options.rotation_timing != "path":
        raise OptionError('a stream times its turns by their path: leave rotation_timing at "path"')


def _joined(models: list[Submovements]) -> Submovements:
    onset, duration = (np.concatenate([model[part] for model in models]) for part in range(2))
    return relinked(models[0], onset, duration, np.concatenate([vectors(model) for model in models]))
