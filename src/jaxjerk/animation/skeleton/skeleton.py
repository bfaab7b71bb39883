"""A fitted skeleton, and its edits."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from jaxjerk.animation.edits import SHORTEST, Span, checked, checked_rotation
from jaxjerk.animation.motion import Motion
from jaxjerk.animation.pins import Pin, checked_span
from jaxjerk.animation.skeleton.freedom import Part, chains_to_try
from jaxjerk.animation.skeleton.hierarchy import Hierarchy, Poses
from jaxjerk.animation.skeleton.reaching import JointPin, reached
from jaxjerk.animation.skeleton.shares import distances
from jaxjerk.animation.storage import documents
from jaxjerk.animation.stretching import checked_map
from jaxjerk.decomposition.result.summary import counted
from jaxjerk.errors import OptionError
from jaxjerk.geometry import host_quaternion
from jaxjerk.io.tables.table import listed
from jaxjerk.model.submovements import Submovements
from jaxjerk.origin import Origin, as_stored
from jaxjerk.recording import Floats
from jaxjerk.scipy_rotation import SciPyRotations

USUAL_REACH = 1.0  # the seconds before and after a pin in which its limb may move, unless a span is given
KEPT_WITHIN = 1e-7  # in heights and radians: a pin that is missed by less still holds
NEGLIGIBLE = 1e-9  # the same for a change to a track, which is then left alone
USUAL_POSES = 500  # These many show how each joint moves in the clip.


@dataclass(frozen=True, eq=False, repr=False)
class Skeleton:
    """A character's hierarchy, with submovements for each joint in its parent's frame. `fit_skeleton` makes one.

    An edit returns a new skeleton. Times count from the first frame, and lengths and axes are the clip's.
    """

    hierarchy: Hierarchy  # the joints, with their offsets and their channels' order
    tracks: dict[
        str, Motion
    ]  # by names like "Hips:position" and "Hand:rotation", for each joint that has such channels
    frame_time: float  # the seconds between two frames
    duration: float  # in seconds
    height: float  # the greatest distance across the figure, in its median frame
    name: str = ""
    unit: str | None = None  # of length, if it is known
    frame: str | None = None  # the handedness and the up axis, as far as they are known
    pins: tuple[JointPin, ...] = ()  # the joint, time, channel and value of each pose that later edits must keep
    source: Origin | None = None  # the file of the clip that was fitted
    tolerance: float | None = None  # that of the fit, or None after an edit
    rms: dict[str, float] | None = None  # each joint's RMS distance from its recorded place, or None after an edit

    def __repr__(self) -> str:
        text = f"{self.name}: " * bool(self.name) + f"{counted(self.count, 'submovement')} of "
        text += f"{counted(len(self.joints), 'joint')} in {self.duration:.4g} s"
        if not self.rms:
            return text
        worst, unit = max(self.rms, key=self.rms.__getitem__), f" {self.unit}" * bool(self.unit)
        error = self.rms[worst]
        text += f"; worst RMS error {error:.3g}{unit} at {worst}, {error / self.height:.2%} of the height"
        return text + f", NOT within the tolerance of {self.tolerance or 0:.3g}" * (not self.met_tolerance)

    @property
    def joints(self) -> list[str]:
        """The names of the joints. An end site can be named too, as its parent with "_end"."""
        return [
            name for name, one in zip(self.hierarchy.names, self.hierarchy.joints, strict=True) if one.name is not None
        ]

    @property
    def count(self) -> int:
        """The number of submovements in all tracks."""
        return sum(len(span.numbers) for track in self.tracks.values() for span in track.segments)

    @property
    def met_tolerance(self) -> bool | None:
        """Whether every joint is within the tolerance, or None after an edit."""
        return max(self.rms.values()) <= self.tolerance if self.rms and self.tolerance else None

    def position(self, joint: str, time: ArrayLike) -> Floats:
        """Return a joint's (..., 3) positions in the world, at times of any shape."""
        return self._of_joint(joint, time).position

    def rotation(self, joint: str, time: ArrayLike) -> Floats:
        """Return a joint's (..., 4) quaternions (w, x, y, z) in the world."""
        return self._of_joint(joint, time).rotation

    def poses(self, time: ArrayLike, *, local: bool = False) -> Poses:
        """Return the `position` and the `rotation` of all of `hierarchy.names`, as (times, joints, 3 or 4).

        They are in the world, or with `local` in their parents' frames.
        """
        poses = self._local(np.ravel(time), list(self.tracks))
        return poses if local else self.hierarchy.in_the_world(poses)

    def pin(
        self,
        joint: str,
        time: float,
        position: ArrayLike | None = None,
        rotation: ArrayLike | SciPyRotations | None = None,
        within: tuple[float, float] | None = None,
        *,
        base: str | None = None,
    ) -> Self:
        """Put a joint at a place, a quaternion (w, x, y, z) or both in the world, by turning the joints that carry it.

        Nothing moves outside `within`, which is a second to either side unless given. With an infinite end, the joints
        keep their change from then on. The limb moves alone if it can reach, and otherwise the trunk leans too. `base`
        names the first joint that may move instead, and if that is the hips they may also shift. Earlier pins hold.
        """
        index, time = self.hierarchy.index(joint), checked("time", time)
        if not -SHORTEST <= time <= self.duration + SHORTEST:
            raise OptionError(f"{time} s is outside the clip, which lasts from 0 to {self.duration:g} s")
        span = checked_span((time - USUAL_REACH, time + USUAL_REACH) if within is None else within, time)
        name, pins = self.hierarchy.names[index], list[JointPin]()
        pins += [] if position is None else [JointPin(name, time, "position", checked("position", position, 3))]
        pins += [] if rotation is None else [JointPin(name, time, "rotation", checked_rotation(rotation))]
        if not pins:
            raise OptionError("a pin needs a position, a rotation or both")
        if base is not None and self.hierarchy.index(base) not in self.hierarchy.chain(index):
            above = [self.hierarchy.names[one] for one in self.hierarchy.chain(index)[1:]]
            raise OptionError(
                f"the base must carry {name}, and {base!r} does not: choose from {listed(above or [name])}"
            )

        now, others = ([one for one in self.pins if (abs(one.time - time) <= SHORTEST) == is_now] for is_now in (1, 0))
        if any(
            (one.joint, one.channel) == (pin.joint, pin.channel) and not self._meets(pin) for one in now for pin in pins
        ):
            raise OptionError(f"an earlier pin holds {name} elsewhere at {time} s: start from the skeleton before it")
        tracks = dict(self.tracks)
        for (moved, kind), change in self._changes(pins, now, base).items():
            if np.linalg.norm(change) > NEGLIGIBLE * (self.height if kind == "position" else 1):
                track = tracks[f"{self.hierarchy.names[moved]}:{kind}"]
                tracks[track.name] = self._edited(track, others, lambda own: _nudged(own, time, change, span))  # noqa: B023
        return self._changed(tracks=tracks, pins=(*self.pins, *pins))

    def stretch(self, start: float, end: float, factor: float) -> Self:
        """Make a span last `factor` times as long, in every track. What follows it, and the pins, move along."""
        times = checked_map(start, end, factor)
        if times.end <= 0 or times.start >= self.duration:
            raise OptionError(f"the stretch lies outside the clip, which lasts from 0 to {self.duration:g} s")
        times = checked_map(max(times.start, 0), times.end, times.factor)
        tracks = {
            name: self._edited(track, self.pins, lambda own: own.stretch(*times[:3]))
            for name, track in self.tracks.items()
        }
        pins = tuple(pin._replace(time=float(times.later(pin.time))) for pin in self.pins)
        return self._changed(tracks=tracks, pins=pins, duration=float(times.later(self.duration)))

    def with_track(self, track: Motion) -> Self:
        """Put an edited track in place of the one of its name, as in `with_track(tracks["Head:rotation"].drop(2))`."""
        check_track(self.hierarchy, track)
        return self._changed(tracks=self.tracks | {track.name: track})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that `jaxjerk.load` reads back whole, pins included. It replaces only an earlier skeleton."""
        documents.save(Path(path), documents.SKELETON, stored_at(self, Path(path)))

    def _local(self, time: Floats, names: Sequence[str]) -> Poses:
        values = {name: getattr(self.tracks[name], self.hierarchy.tracks[name][1])(time) for name in names}
        return self.hierarchy.posed(values, len(time))

    def _of_joint(self, joint: str, time: ArrayLike) -> Poses:
        index, times = self.hierarchy.index(joint), np.asarray(time, float)
        chain = self.hierarchy.chain(index)
        names = [name for name, (owner, _) in self.hierarchy.tracks.items() if owner in chain]
        world = self.hierarchy.in_the_world(self._local(times.ravel(), names))
        return Poses(*(part[:, index].reshape(*times.shape, part.shape[2]) for part in world))

    def _changes(self, pins: list[JointPin], earlier: list[JointPin], base: str | None) -> dict[Part, Floats]:
        """Return the change of each track that meets the pins, and keeps the `earlier` ones of the same time."""
        hierarchy, (name, time, *_) = self.hierarchy, pins[0]
        if all(map(self._meets, pins)):
            return {}
        local, usual = (self.poses(at, local=True) for at in (time, np.linspace(0, self.duration, USUAL_POSES)))

        def chains(pin: JointPin, base: str | None = None) -> list[list[Part]]:
            joint = hierarchy.index(pin.joint)
            found = chains_to_try(hierarchy, local, self.height, joint, None if base is None else hierarchy.index(base))
            own: list[Part] = [(joint, "rotation")] if hierarchy.axes(joint, "rotation") else []
            return found if pin.channel == "position" else [own, *(own + chain for chain in found)]

        earlier = [one for one in earlier if (one.joint, one.channel) not in [(pin.joint, pin.channel) for pin in pins]]
        keeping = [part for one in earlier for part in chains(one)[0]]
        tried, reach = chains(pins[-1], base)[len(pins) - 1 :], None
        for free in filter(None, (list(dict.fromkeys(chain + keeping)) for chain in tried)):
            if (reach := reached(hierarchy, local, usual, self.height, pins + earlier, free)).changes is not None:
                return reach.changes
        if reach is None:
            raise OptionError(f"{name} cannot be pinned: no joint that may move it has the channels for that")
        short = f"{reach.distance:.3g}" + f" {self.unit}" * bool(self.unit)
        short = short if reach.distance / self.height > reach.angle else f"{math.degrees(reach.angle):.3g}°"
        carrier = hierarchy.carrier(hierarchy.index(name))
        advice = f". With {hierarchy.names[carrier]!r} as the base, the whole figure may move"
        raise OptionError(
            f"the goal of {name} at {time} s is out of reach: the closest pose misses by {short}"
            + f", with {listed([one.joint for one in earlier])} pinned too" * bool(earlier)
            + advice * (bool(hierarchy.axes(carrier, "position")) and (carrier, "position") not in free)
        )

    def _edited(self, track: Motion, pins: Sequence[JointPin], edit: Callable[[Motion], Motion]) -> Motion:
        """Edit a track while it is held at the time of each pin that it bears on."""
        joint, kind = self.hierarchy.tracks[track.name]
        times = {
            pin.time
            for pin in pins
            if joint in self.hierarchy.chain(self.hierarchy.index(pin.joint))
            and (self.hierarchy.names[joint] != pin.joint or pin.channel == kind)
        }
        held = (Pin(time, kind, getattr(track, kind)(time)) for time in sorted(times))
        with _naming(track.name):
            edited = edit(replace(track, pins=(*track.pins, *held)))
        return replace(edited, pins=edited.pins[: len(track.pins)])

    def _meets(self, pin: JointPin) -> bool:
        found = getattr(self, pin.channel)(pin.joint, [pin.time])
        apart = distances(found, pin.value[None], pin.channel)[0]
        return bool(apart <= KEPT_WITHIN * (self.height if pin.channel == "position" else 1))

    def _changed(self, **changes: Any) -> Self:
        edited = replace(self, **changes, tolerance=None, rms=None)
        for pin in edited.pins:
            if not edited._meets(pin):
                raise OptionError(f"this edit would move {pin.joint}, pinned at {pin.time} s: edit first, and then pin")
        return edited


def still_span(value: Floats, start: float, end: float) -> Span:
    """Return a segment that rests at a position or at a quaternion."""
    model, vectors = Submovements(np.zeros(0), np.zeros(0)), np.zeros((0, 3))
    moved = model._replace(displacement=vectors, start_position=value)
    model = moved if len(value) == 3 else model._replace(rotvec=vectors, start_rotation=value)
    return Span(start, end, model, np.zeros(0, np.intp))


def check_track(hierarchy: Hierarchy, track: Motion) -> None:
    if not isinstance(track, Motion) or track.name not in hierarchy.tracks:
        name = getattr(track, "name", track)
        raise OptionError(f"{name!r} is not one of the skeleton's tracks: {listed(list(hierarchy.tracks), 100)}")
    kind = hierarchy.tracks[track.name][1]
    if (track.dimensions, track.turns) != ((3, False) if kind == "position" else (0, True)):
        raise OptionError(f"the track {track.name!r} must hold a {'3-D ' * (kind == 'position')}{kind}, and no more")


def stored_at(skeleton: Skeleton, path: Path) -> bytes:
    """Return the content of a skeleton's file at that path, from which it names its clip."""
    plain = ("name", "unit", "frame", "frame_time", "duration", "height", "tolerance", "rms")
    body = {name: getattr(skeleton, name) for name in plain} | {
        "source": as_stored(skeleton.source, path),
        "joints": [joint._asdict() for joint in skeleton.hierarchy.joints],
        "pins": [pin._asdict() for pin in skeleton.pins],
        "tracks": {name: documents.track_document(one.segments, one.pins) for name, one in skeleton.tracks.items()},
    }
    return documents.encoded(documents.SKELETON, body)


def _nudged(track: Motion, time: float, change: Floats, within: tuple[float, float]) -> Motion:
    """Pin a track a displacement or a turn away. It lasts as long as it did, so that all tracks stay on one span."""
    if track.moves:
        pinned = track.pin(time, position=track.position(time) + change, within=within)
    else:
        goal = host_quaternion.multiply(host_quaternion.from_rotvec(change[None]), track.rotation([time]))
        pinned = track.pin(time, rotation=goal[0], within=within)
    spans = (
        Span(old.start, old.end, new.model._replace(onset=new.model.onset + (new.start - old.start)), new.numbers)
        for old, new in zip(track.segments, pinned.segments, strict=True)
    )
    return replace(pinned, segments=tuple(spans))


@contextmanager
def _naming(track: str) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        raise OptionError(f"{track}: {error}") from None
