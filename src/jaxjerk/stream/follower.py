"""Follow one segment of a stream: search its latest window again and again, and make the older part final.

The final submovements are subtracted from the samples, so the pending ones start near 0 and the identity. Any offset
of that start is added to the first of them that becomes final, so errors do not accumulate.
"""

from typing import Any

import jax
import numpy as np

from jaxjerk.decomposition.kernel import TRIAL, SegmentResult, fit_samples, shape_of
from jaxjerk.decomposition.options import MotionKind, Options
from jaxjerk.fit.clock import host_clock
from jaxjerk.fit.posing import Past
from jaxjerk.fit.problem import ORDER_SPACING, request_of
from jaxjerk.fit.travel import vectors
from jaxjerk.geometry import host_quaternion
from jaxjerk.model.samples import Samples, averaged
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import FEWEST_SAMPLES, Floats
from jaxjerk.runtime.batching import run
from jaxjerk.stream.belief import Belief
from jaxjerk.stream.history import History
from jaxjerk.stream.ledger import Ledger
from jaxjerk.stream.schedule import Schedule
from jaxjerk.stream.vias import at_rest, sliced, spaced, through_vias, vias

START_WEIGHT = 3.0  # over the noise level: a window's start is held to the last via within a third of the noise
UNFINISHED = 0.3  # a submovement with this share still to come does not have to be needed for the motion to be exact


def rehearse(options: Options, dims: int, rotation: bool) -> Submovements:
    """Compile all that a stream can need, by following a body at rest. Return its model."""
    time, turns = np.linspace(0, host_clock(options.duration).long, 4 * FEWEST_SAMPLES), np.eye(1, 4)
    samples = Samples(
        time,
        np.zeros((len(time), dims)) if dims else None,
        np.tile(turns, (len(time), 1)) if rotation else None,
        None,
        np.ones(len(time)),
    )
    for motion in ("exact", "human") if options.motion == "auto" else (options.motion,):
        follower = Follower(samples, options, Schedule(options, None, 0), Belief(motion))
        follower.search(samples, np.ones((bool(dims) + rotation, 2)), 0.0, np.inf)
    return at_rest(samples, options.chosen_profile)


class Follower:
    def __init__(self, first: Samples, options: Options, schedule: Schedule, belief: Belief) -> None:
        self.options, self.ledger = options, Ledger(float(first.time[0]), at_rest(first, options.chosen_profile))
        self._pending = self._rest = at_rest(
            self.ledger.less_final(first), options.chosen_profile
        )  # on the ledger's clock
        self._latest: SegmentResult | None = None
        self._schedule, self._belief, self._evidently_exact = schedule, belief, False
        self._searched_until, self.history = -np.inf, History(first, options, schedule.clock.pace)

    def window_start(self, wanted: float) -> float:
        """Return a time that is not before the last final onset, nor after the first pending one."""
        start = self.ledger.start
        return min([max(wanted, start + self.ledger.last_onset), *(start + self._pending.onset[:1])])

    def search(self, window: Samples, scales: Floats, jitter: float, due: float) -> None:
        """Fit the pending submovements to these samples. Those that end by the time `due` are about to become final.

        They were first found when only their beginning had been seen, and a search that starts from them tends to keep
        them. So before one becomes final, a second search starts from nothing.
        """
        if window.time[-1] == self._searched_until:
            return
        self._searched_until, ledger, step = window.time[-1], self.ledger, float(np.median(np.diff(window.time)))
        pacing, weights = self.history.reading(window, jitter)
        if len(window.time) > TRIAL:
            window = averaged(window, float(np.ptp(window.time)) / (TRIAL - 2), window.time[0], bent=True)
            scales = scales / [1, np.sqrt(window.weight.mean())]
        samples, begun = ledger.less_final(window), bool(ledger.count or ledger.samples)
        origin, time = samples.time[0], samples.time - samples.time[0]
        past = Past(pacing, scales, weights, window._replace(time=time), begun * START_WEIGHT, None)
        pending = self._pending._replace(onset=np.maximum(self._pending.onset - origin, 0 if begun else -np.inf))
        request = request_of(self.options, jitter)._replace(earliest=0.0 if begun else -np.inf, barely_seen=UNFINISHED)

        def searched(motion: MotionKind, count: int) -> SegmentResult:
            start = _in_slots(pending, count, shape_of(self.options, long=True).slots)
            return run(
                fit_samples(samples._replace(time=time), request, motion, self.options, past._replace(pending=start))
            )

        def fitted(motion: MotionKind) -> SegmentResult:
            found = searched(motion, len(pending.onset))
            if len(pending.onset) and np.any(window.time[0] + found.model.onset + found.model.duration <= due):
                return min(found, searched(motion, 0), key=lambda one: one.score)
            return found

        found = fitted("exact") if self._belief.may_be_exact else None
        self._evidently_exact = bool(found and found.evident)
        self._latest = found = found if found and (found.evident or self._belief.is_exact) else fitted("human")
        self._schedule.clock = host_clock(self.options.duration, found.pacing.pace * found.pacing.tempo[0], step)
        ledger.pacing, ledger.weights = found.pacing, found.weights
        self._pending = found.model._replace(onset=found.model.onset + origin, active=None)
        if not begun:  # nothing is final yet, so the segment's start pose may still move
            ledger.move_start(_after(ledger.recent, sliced(self._pending, 0, 0)))
            self._pending = _from(self._rest, self._pending)

    def release(self, until: float) -> list[Submovements]:
        """Make final the submovements up to the last that ends by then, and return them if there are any."""
        pending, start = self._pending, self.ledger.start
        ended = np.flatnonzero(start + pending.onset + pending.duration <= until)
        if not len(ended) or self._latest is None:
            return []
        model, (errors, _, chances) = sliced(self._following(), 0, ended[-1] + 1), self._latest.assessment
        self._belief.count(self._evidently_exact)
        self.ledger.add(model, *jax.tree.map(lambda part: part[-len(pending.onset) :], (errors, chances)))
        self._pending = _from(self._rest, sliced(pending, len(model.onset), len(pending.onset)))
        return [model._replace(onset=start + model.onset)]

    def outlook(self) -> tuple[Submovements, Submovements]:
        """Return the pending submovements, and a model at rest where they lead."""
        model, count = self._following(), len(self._pending.onset)
        end = _after(self.ledger.recent, sliced(self._pending, count, count))
        return model._replace(onset=self.ledger.start + model.onset), end

    def path(self, time: Floats) -> Floats:
        """Return the sum of the recent and the pending vectors at these times, with turns taken to commute."""
        time, models = time - self.ledger.start, (self.ledger.recent, self._pending)
        recent, pending = (one.profile.on_host(time, one.onset, one.duration) @ vectors(one) for one in models)
        return recent + pending

    def _following(self) -> Submovements:
        """Return the pending submovements as they would follow the final ones."""
        model, spacing = (
            self._pending,
            max(self.options.spacing, ORDER_SPACING * self._schedule.clock.pace),
        )
        points, onset = vias(model), model.onset
        points[0] = vias(self._rest)[0]
        if len(onset):
            ladder = self.ledger.last_onset + spacing * np.arange(1, len(onset) + 1)
            onset = np.maximum(spaced(onset, self.options.spacing), ladder)
        model = through_vias(model, np.column_stack([onset, model.duration, vectors(model)]), points)
        return _after(self.ledger.recent, model)


def _in_slots(model: Submovements, count: int, slots: int) -> Submovements:
    """Return the first submovements, padded to so many slots."""
    parts: dict[str, Any] = {
        name: np.pad(part[:slots], [(0, max(slots - len(part), 0))] + [(0, 0)] * (part.ndim - 1))
        for name in ("onset", "duration", "displacement", "rotvec")
        if (part := getattr(model, name)) is not None
    }
    return model._replace(**parts, active=np.arange(slots) < count)


def _from(rest: Submovements, model: Submovements) -> Submovements:
    return model._replace(start_position=rest.start_position, start_rotation=rest.start_rotation)


def _after(earlier: Submovements, model: Submovements) -> Submovements:
    """Return a model that starts near 0 and the identity, moved to where the earlier one ends."""
    end = vias(earlier)[-1]
    if model.displacement is not None:
        model = model._replace(start_position=end[: len(model.start_position)] + model.start_position)
    if model.rotvec is not None:
        pose = host_quaternion.multiply(model.start_rotation[None], end[None, -4:])[0]
        model = model._replace(start_rotation=pose / np.linalg.norm(pose))
    return model
