"""Fits put together by hand, for the cases that an export or a player must get right."""

from dataclasses import replace
from functools import partial

import numpy as np
from support import DATA, DISPLACEMENT, DURATION, ONSET, ROTVEC

import jaxjerk
from jaxjerk.decomposition.result.segment import StandardErrors
from jaxjerk.fit.assessment.probability import Chances

EPOCH = 1_750_000_000.123
START = {"start_position": np.array([0.3, 1.5, -0.2]), "start_rotation": np.array([0.8, 0.0, 0.6, 0.0])}
CHANCES = Chances(probability=[0.9, 0.6, 0.3], surplus=[0.0, 0.1, 0.5], merged=[0.05, 0.2, 0.0])
REACH = jaxjerk.Submovements(ONSET, DURATION, DISPLACEMENT, ROTVEC, **START)


def made_fit(*segments, name="hand", unit="m", frame="right-handed, y up", source=None):
    """Return a fit of segments given as (start, end, model), by default one of three overlapping reaches."""
    template = jaxjerk.load(DATA / "fit-v1.json")
    parts = tuple(_segment(template.segments[0], *segment) for segment in segments or [(0.0, 2.0, REACH)])
    return replace(template, segments=parts, name=name, unit=unit, frame=frame, source=source)


def made_for(recording, fit):
    """Return a fit of one segment as if it were that recording's."""
    time = recording.time
    segment = replace(fit.segments[0], start=time[0], end=time[-1], rows=np.arange(len(time)))
    described = {"name": recording.name, "unit": recording.unit, "labels": recording.labels}
    errors = {"rms": segment.model.displacement, "rotation_rms": segment.model.rotvec}
    described |= {name: None for name, vectors in errors.items() if vectors is None}
    return replace(fit, segments=(segment,), report=replace(fit.report, total=len(time)), **described)


def chances_for(model):
    """Return chances that differ from one submovement to the next."""
    return Chances(*(np.resize(values, len(model.onset)) for values in CHANCES))


def without_chances(fit):
    """Return the fit as a release before 0.3 would have stored it."""
    parts = (replace(one, assess=partial(one.assessment._replace, chances=None)) for one in fit.segments)
    return replace(fit, segments=tuple(parts))


def _segment(template, start, end, model):
    zeros = np.zeros(len(model.onset))
    errors = {"onset": zeros, "duration": zeros}
    for vector, size in (("displacement", "amplitude"), ("rotvec", "angle")):
        if getattr(model, vector) is not None:
            errors |= {vector: 0 * getattr(model, vector), size: zeros}
    assessment = template.assessment._replace(standard_errors=StandardErrors(**errors), chances=chances_for(model))
    return replace(template, start=start, end=end, model=model._replace(active=zeros + 1), assess=lambda: assessment)


def awkward_fits():
    turns = ROTVEC / np.linalg.norm(ROTVEC, axis=1, keepdims=True) * np.array([[np.pi], [3.6], [14.0]])
    later = REACH._replace(onset=ONSET - 0.4, start_position=np.ones(3), start_rotation=np.array([0, 0.6, 0, -0.8]))
    flat = jaxjerk.Submovements(ONSET, DURATION, DISPLACEMENT[:, :2], start_position=np.array([1.0, 2.0]))
    none = REACH._replace(onset=ONSET[:0], duration=DURATION[:0], displacement=DISPLACEMENT[:0], rotvec=ROTVEC[:0])
    return {
        "overlapping": made_fit(),
        "nested": made_fit((0.0, 2.0, REACH._replace(duration=np.array([1.6, 0.2, 0.3])))),
        "long turns": made_fit((0.0, 2.0, REACH._replace(rotvec=turns))),
        # The first is cut off in mid-reach, and the second starts in one.
        "segments": made_fit((EPOCH, EPOCH + 0.8, REACH), (EPOCH + 1.3, EPOCH + 2.6, later)),
        "position alone": made_fit((5.0, 7.0, REACH._replace(rotvec=None, start_rotation=None))),
        "rotation alone": made_fit((-1.0, 1.0, REACH._replace(displacement=None, start_position=None)), unit=None),
        "x and z": made_fit((0.0, 2.0, flat), source={"axes": "xz"}),
        "skewed": made_fit((0.0, 2.0, REACH._replace(profile=jaxjerk.Profile.beta(0.6)))),
        "still": made_fit((0.0, 2.0, none)),
    }


def times_around(fit, count=151):
    return np.linspace(fit.segments[0].start - 0.3, fit.segments[-1].end + 0.3, count)


def poses_of(fit, time):
    """Return 3-D positions and quaternions, or None for a channel that the fit lacks."""
    position = None if fit.displacement is None else fit.position(time)
    if position is not None and position.shape[1] == 2:
        position = np.insert(position, 1, 0, axis=1)
    return position, None if fit.rotvec is None else fit.rotation(time)
