"""The tracks of the reports that the browser opens. Most fits are made by hand, so that every number is known."""

from dataclasses import replace
from functools import cache

import numpy as np
from made_fits import EPOCH, REACH, awkward_fits, made_fit, without_chances
from support import TIME, noise, positions

import jaxjerk
from jaxjerk.decomposition.result.segment import ErrorByCount
from jaxjerk.experiments.designs.aiming import Settings, simulate_study
from jaxjerk.tracking.cleaning import SampleReport

RATE = 100
MARKUP = '</script><img src=x onerror="alert(1)"><a href="x">&amp;#?/..\\%{x} ü'
FORMULA = '=HYPERLINK("x"),;@y'
LONG_COUNT, LARGEST = 400, 371  # the submovements of the long track, and the index of its largest
PLANE = jaxjerk.Submovements(
    np.array([0.15, 0.5, 0.9]),
    np.array([0.3, 0.6, 0.4]),
    np.array([[0.0, 0.03], [0.3, 0.0], [0.0, 0.06]]),
    start_position=np.zeros(2),
)


def recorded(fit, **fields):
    """Return a fit that was made by hand, completed for a recording of its own motion, and that recording."""
    times = [np.linspace(part.start, part.end, round(RATE * (part.end - part.start)) + 1) for part in fit.segments]
    time = np.concatenate(times)
    rows = np.split(np.arange(len(time)), np.cumsum([len(part) for part in times])[:-1])
    position = None if fit.displacement is None else fit.position(time)
    rotation = None if fit.rotvec is None else fit.rotation(time)
    completed = replace(
        fit,
        segments=tuple(_completed(part, own) for part, own in zip(fit.segments, rows, strict=True)),
        report=SampleReport(len(time), 0, 0, 0, (), (), (), ()),
        rms=None if position is None else 1e-3,
        rotation_rms=None if rotation is None else 1e-3,
        **fields,
    )
    if completed.fitted_velocity:
        return completed, jaxjerk.Recording(time, velocity=fit.velocity(time))
    position = None if position is None else position + noise(position.shape, 1e-4)
    return completed, jaxjerk.Recording(time, position=position, rotation=rotation)


def _completed(segment, rows):
    counts = np.arange(len(segment.model.onset) + 1)
    errors = (
        None if part is None else 1e-3 * (counts[::-1] + 1)
        for part in (segment.model.displacement, segment.model.rotvec)
    )
    return replace(segment, rows=rows, error_by_count=ErrorByCount(counts, *errors), tremor_size=0.0)


def _first(count, model):
    return model._replace(**{name: getattr(model, name)[:count] for name in ("onset", "duration", "displacement")})


def study():
    """Sixty trials of one file, given in the order of their names as text. Trial n has n % 3 + 1 submovements."""
    kinds = [recorded(made_fit((0.0, 1.5, _first(count, PLANE)), source={"file": "study.csv"})) for count in (1, 2, 3)]
    tracks = []
    for trial in sorted(range(1, 61), key=str):
        fit, recording = kinds[trial % 3]
        labels = {"speed": "very fast" if trial % 2 else "fast", "offset": str((trial - 30) / 4)}
        tracks.append((replace(fit, name=f"pen/{trial}", labels=labels), recording))
    return tracks


def look_alikes():
    """Labels that are parts or spellings of each other, in files of an earlier release, which stored whole paths."""
    fit, recording = recorded(made_fit((0.0, 1.5, PLANE)))
    designs = [("7", "Typical"), ("007", "Atypical"), ("3", "Typical"), ("3", "Atypical"), ("4", "Atypical")]
    return [
        (
            replace(
                fit,
                name=f"pen/{trial}",
                labels={"subject": subject, "condition": condition},
                source={"file": f"/home/author/study/s{subject}.csv"},
                segments=(replace(fit.segments[0], converged=trial != 3),),
            ),
            recording,
        )
        for trial, (subject, condition) in enumerate(designs, 1)
    ]


def lopsided():
    """Twelve seconds of reaches, of which the third submovement is a hundredth of the one that it overlaps."""
    onset, duration = np.array([1.0, 4.0, 4.3, 7.0, 9.0]), np.array([0.5, 0.6, 0.9, 0.5, 0.5])
    steps = np.array([[0.3, 0.1, 0], [-0.4, 0.2, 0.1], [0.004, 0, 0], [0.3, -0.3, 0], [0, 0.002, 0.002]])
    return [recorded(made_fit((0.0, 12.0, jaxjerk.Submovements(onset, duration, steps, start_position=np.zeros(3)))))]


@cache
def fitted_study():
    """Real fits of simulated aiming. In every third trial a frame comes late, which makes a spike of speed."""
    recordings = []
    for number, trial in enumerate(simulate_study(Settings(subjects=3, trials=4), seed=0)):
        time = trial.time + 100
        if number % 3 == 0:
            fastest = np.linalg.norm(np.diff(trial.position, axis=0), axis=1).argmax()
            time[fastest:] -= 0.8 * (time[fastest] - time[fastest - 1])
        recordings.append(jaxjerk.Recording(time, position=trial.position, name=f"trial {number}", unit="m"))
    return list(zip(jaxjerk.decompose_many(recordings), recordings, strict=True))


def reach():
    """A preparatory submovement, the primary and a correction, in a plane."""
    return [recorded(made_fit((0.0, 1.5, PLANE), name="pen", source={"file": "data/reach.csv"}))]


def session():
    """A long hand and a head in files of their own on one clock, and a hand on another."""
    rng = np.random.default_rng(0)
    displacement, rotvec = rng.normal(0, 0.05, (2, LONG_COUNT, 3))
    displacement[LARGEST] = [0.9, 0, 0]
    onset = 0.2 + 0.3 * np.arange(LONG_COUNT)
    model = REACH._replace(onset=onset, duration=np.full(LONG_COUNT, 0.4), displacement=displacement, rotvec=rotvec)
    spans = {"hand": (EPOCH, EPOCH + 121), "head": (EPOCH + 0.25, EPOCH + 121), "other": (EPOCH + 50, EPOCH + 171)}
    return [
        recorded(made_fit((*span, model), name=name, source={"file": f"{name}.csv"})) for name, span in spans.items()
    ]


def faulty():
    """A real fit, with a tolerance, of a recording with every kind of fault."""
    time = np.concatenate([TIME, TIME + 2, TIME + 4])
    path = np.vstack([positions(), positions(deviation=4e-4)[::-1], positions() + 3])
    path[10:13], path[40], path[60], path[120:135], time[190] = np.nan, path[39], path[60] + 1, path[119], time[189]
    kept = np.delete(np.arange(len(time)), range(380, 390))
    recording = jaxjerk.Recording(time[kept], position=path[kept], name="faulty")
    return [(jaxjerk.decompose(recording, tolerance=0.002), recording)]


def shapes():
    """A track of each form that is drawn in its own way."""
    tracks = [recorded(fit, name=name) for name, fit in awkward_fits().items()]
    for dims in (1, 5):
        model = PLANE._replace(displacement=np.linspace(-1, 2, 3 * dims).reshape(3, -1), start_position=np.zeros(dims))
        tracks.append(recorded(made_fit((0.0, 1.5, model), name=f"{dims}-D")))
    tracks.append(recorded(made_fit((0.0, 1.5, PLANE), name="velocity"), fitted_velocity=True))
    fit, recording = tracks[0]
    (segment,) = fit.segments
    errors = segment.assessment.standard_errors._replace(onset=np.array([0.0, 0.0, 1.0]))
    vague = replace(segment, assess=lambda: segment.assessment._replace(standard_errors=errors))
    options = replace(fit.options, tolerance=0.002)
    tracks.append((replace(without_chances(fit), name="earlier"), recording))
    return [*tracks, (replace(fit, name="ambiguous", segments=(vague,), options=options), recording)]


def hostile():
    """Two tracks of one name, with markup and formulas wherever a user's text goes."""
    source = {"file": FORMULA, "axes": [MARKUP, "<b>y", "z\x01"]}
    fit = made_fit(name=MARKUP, unit=MARKUP, frame=MARKUP, source=source)
    return [
        recorded(fit, labels={MARKUP: value, "packed": "-1.5", "__proto__": "\ud800"}) for value in (FORMULA, MARKUP)
    ]
