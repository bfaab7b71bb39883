"""Measure each movement of a fit. docs/movements.md defines the measures."""

import math
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from jaxjerk.decomposition.result import Fit, Segment
from jaxjerk.decomposition.result.measures import best_pieces
from jaxjerk.io.writing.tables import Row
from jaxjerk.model.profile import Profile
from jaxjerk.recording import Floats, Recording
from jaxjerk.study.by_role import by_role, sureness
from jaxjerk.study.classical import PERCENTS, Classical, classical
from jaxjerk.study.columns import ERRORS, ROTATION_NAMES
from jaxjerk.study.cues import cue_of
from jaxjerk.study.filtering import filtered
from jaxjerk.study.options import StudyOptions
from jaxjerk.study.roles import Movement, main_channel, main_vectors, waits
from jaxjerk.study.targets import Aim, direction_error, entry_time, errors, place_at, radius_of
from jaxjerk.study.unrecorded import Part, needing, unrecorded

Span = tuple[float, float]
TIMES = ("onset", "offset", "movement_time", "threshold_time")
NO_PROFILE = np.full(len(PERCENTS), np.nan)


class Measured(NamedTuple):
    row: Row
    channel: str  # of the profile
    profile: Floats  # the speed at even shares of the movement time
    span: Span  # in which its submovements are under way and the segment has samples


class _Seen(NamedTuple):
    """A movement in one channel, timed from the start of its segment."""

    measures: Classical
    profile: Floats
    unrecorded: set[Part]


def measured(
    fit: Fit, recording: Recording, movements: list[Movement], options: StudyOptions, aim: Aim | None
) -> list[Measured]:
    main, results, totals = main_channel(fit, options), list[Measured](), list[float]()
    radius = radius_of(recording, options) if aim is not None else None
    for number, group in groupby(movements, lambda one: one.segment):
        first = sum(len(earlier.model.onset) for earlier in fit.segments[:number])
        meter = _Meter(fit.segments[number], recording, options, main)
        own = [one.shifted(-first) for one in group]
        for movement, room in zip(own, meter.rooms(own), strict=True):
            row: Row = {"segment": number, "movement": len(results), "largest": False, "track_share": math.nan}
            results.append(meter.measured(movement, room, row, aim, radius))
            totals.append(sum(meter.sizes[main][movement.members]))
    largest = int(np.argmax(totals or 0))
    for index, (one, share) in enumerate(zip(results, _track_shares(fit, movements, options), strict=True)):
        one.row.update(largest=index == largest, track_share=share)
    if options.cue is not None:
        _add_reaction_time(results, totals, cue_of(recording, options), options)
    return results


def _track_shares(fit: Fit, movements: list[Movement], options: StudyOptions) -> list[float]:
    """The pieces of a submovement that a jump has cut each have its whole size, so they share it."""
    sizes = np.linalg.norm(main_vectors(fit, options), axis=1)
    if len(fit.segments) > 1:
        sizes /= np.bincount(best := best_pieces(fit))[best]
    totals = [sum(sizes[one.members].tolist()) for one in movements]
    whole = sum(totals) or math.nan
    return [total / whole for total in totals]


def movement_count(movements: list[Measured]) -> int:
    """Return the number of movements, of which one that a jump or a gap has cut in two counts once."""
    pairs = [(before.row, after.row) for before, after in pairwise(movements)]
    halves = sum(
        after["segment"] == before["segment"] + 1
        and before["cut"]
        and after["cut"]
        and math.isnan(before["offset"])
        and math.isnan(after["onset"])
        for before, after in pairs
    )
    return len(movements) - halves


class _Meter:
    """Measures the movements of one segment. Their indices and all times here are the segment's own."""

    def __init__(self, segment: Segment, recording: Recording, options: StudyOptions, main: str) -> None:
        model, self._segment, self._options, self._main = segment.model, segment, options, main
        vectors = {"position": model.displacement, "rotation": model.rotvec}
        self._vectors = {kind: own for kind, own in vectors.items() if own is not None}
        self.sizes = {kind: np.linalg.norm(own, axis=1).tolist() for kind, own in self._vectors.items()}
        self._channels, self._chances = filtered(segment, recording, options.cutoff), segment.assessment.chances_or_nan
        self._onsets, self._ends = model.onset.tolist(), (model.onset + model.duration).tolist()
        self._stops = (model.onset + model.duration * _last_phase(model.profile, options.speed_threshold)).tolist()

    def rooms(self, movements: list[Movement]) -> list[Span]:
        """Return how far each movement may reach into the rests around it: by the longest wait, or to their middles."""
        spans, most = list(map(self._span, movements)), waits(self._segment, self._options)[1]
        middles = [(before[1] + after[0]) / 2 for before, after in pairwise(spans)]
        borders = zip([-math.inf, *middles], spans, [*middles, math.inf], strict=True)
        return [(max(before, span[0] - most), min(after, span[1] + most)) for before, span, after in borders]

    def measured(self, movement: Movement, room: Span, row: Row, aim: Aim | None, radius: float | None) -> Measured:
        segment, span = self._segment, self._span(movement)
        seen = {kind: self._seen(kind, movement, room) for kind in self.sizes}
        parts = seen[self._main].unrecorded
        row |= {} if aim is None else {"aimed": movement.aimed}
        row["cut"] = bool((parts | seen.get("position", seen[self._main]).unrecorded) & {"start", "end"})
        cells = {kind: self._channel_cells(kind, movement, own) for kind, own in seen.items()}
        turn = cells.get("rotation", {})
        row |= cells.get("position") or {name: turn[name] for name in TIMES}
        row |= _without(parts, by_role(segment.model, movement.members, movement.primary, self.sizes))
        row |= _without(parts, sureness(self._chances, movement.members, movement.primary))
        row |= {ROTATION_NAMES[name]: value for name, value in turn.items()}
        if aim is not None and self._channels:
            position = seen["position"]
            row |= _without(position.unrecorded, self._target_cells(movement, room, position.measures, aim, radius))
        profile = NO_PROFILE if "profile" in needing(parts) else seen[self._main].profile
        inside = max(segment.start + span[0], segment.start), min(segment.start + span[1], segment.end)
        return Measured(row, self._main, profile, inside)

    def _span(self, movement: Movement) -> Span:
        return self._onsets[movement.members.start], max(self._ends[movement.members])

    def _seen(self, kind: str, movement: Movement, room: Span) -> _Seen:
        if not self._channels:
            return _Seen(Classical(), NO_PROFILE, {"start", "end", "primary"})
        channel, sizes = self._channels[kind], self.sizes[kind]
        # A correction of the position alone does not prolong the turn, nor the other way round.
        least = 0 if kind == self._main else self._options.speed_threshold * max(sizes[movement.members])
        corrections = range(movement.primary + 1, movement.members.stop)
        corrected = max((self._stops[index] for index in corrections if sizes[index] >= least), default=-math.inf)
        measures, profile = classical(channel, self._span(movement), room, corrected, self._options)
        parts = unrecorded(self._segment, movement.members, movement.primary, channel, measures, self._vectors[kind])
        return _Seen(measures, profile, parts)

    def _channel_cells(self, kind: str, movement: Movement, seen: _Seen) -> Row:
        own, sizes, start = seen.measures, self.sizes[kind], self._segment.start
        cells = own._asdict() | {"onset": start + own.onset, "offset": start + own.offset}
        cells["primary_share"] = sizes[movement.primary] / (sum(sizes[movement.members]) or math.nan)
        return _without(seen.unrecorded, cells)

    def _target_cells(self, movement: Movement, room: Span, found: Classical, aim: Aim, radius: float | None) -> Row:
        """The primary ends where the body would have stopped without the corrections."""
        segment, channel, span = self._segment, self._channels["position"], self._span(movement)
        begin, end = max(span[0], room[0]), min(max(span[1], found.offset), room[1])
        start, target = channel.at(begin), place_at(aim, segment.start + end)
        primary_end = segment.start_position + self._vectors["position"][: movement.primary + 1].sum(axis=0)
        misses = *errors(start, channel.at(end), target), *errors(start, primary_end, target)
        cells: Row = dict(zip(ERRORS, misses, strict=True))
        fastest = self._fastest(movement.primary, (begin, end))
        cells["direction_error"] = direction_error(start, channel.at(fastest), target)
        if radius is not None:
            rows = np.arange(max(math.floor(begin * channel.rate), 0), math.ceil(end * channel.rate) + 1)
            rows = rows[rows < len(channel.path)]
            entry = entry_time(segment.start + rows / channel.rate, channel.path[rows], aim, radius) - segment.start
            in_gap = any(before < entry < after for before, after in channel.gaps)
            cells["time_to_target"] = math.nan if in_gap else max(entry - found.onset, 0)
        return cells

    def _fastest(self, primary: int, within: Span) -> float:
        """Return when the primary has its peak speed."""
        phase = self._segment.model.profile.peak[0]
        return min(max(self._onsets[primary] * (1 - phase) + self._ends[primary] * phase, within[0]), within[1])


def _without(parts: set[Part], cells: Row) -> Row:
    return cells | dict.fromkeys(needing(parts) & cells.keys(), math.nan) if parts else cells


@lru_cache(maxsize=16)
def _last_phase(profile: Profile, threshold: float) -> float:
    """Return the phase at which a submovement's speed last has that share of its peak."""
    phase = np.linspace(0, 1, 10_001)
    speed = abs(profile.on_host(phase, 0, 1, order=1)[:, 0])
    return float(phase[speed >= threshold * speed.max()][-1])


def _add_reaction_time(movements: list[Measured], sizes: list[float], cue: float, options: StudyOptions) -> None:
    """The response is the first aimed movement that is not over by the cue, or with no target the first large one."""
    for one in movements:
        one.row["reaction_time"] = math.nan
    candidates = [index for index, one in enumerate(movements) if one.row.get("aimed") is not False]
    later = [index for index in candidates if movements[index].span[1] > cue] or candidates
    if later:
        least = options.primary_size * max(sizes[index] for index in later)
        row = next(
            movements[index].row for index in later if movements[index].row.get("aimed") or sizes[index] >= least
        )
        row["reaction_time"] = row["onset"] - cue
