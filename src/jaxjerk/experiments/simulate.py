"""Recordings made of known submovements, to see how well they are recovered."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from jaxjerk.decomposition.result import Fit
from jaxjerk.experiments.lifelike import strayed, tremor
from jaxjerk.experiments.scenario import Scenario
from jaxjerk.geometry.host_quaternion import via_poses
from jaxjerk.model.profile import Profile
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats, Indices, Recording

WITHIN = 0.05  # seconds by which a hit's times may differ from the true ones, at a pace of 1
VECTOR_WITHIN = 0.35  # the same for its vector, as a fraction of the true length


class Trial(NamedTuple):
    recording: Recording
    truth: Submovements


def simulate(scenario: Scenario, rng: np.random.Generator) -> Trial:
    """Return a noisy recording, with the submovements that made it. It starts and ends at rest, unless it is cut."""
    time, position, rotation = np.arange(scenario.samples) / scenario.rate, None, None
    truth = Submovements(*scenario.draw_timing(rng), profile=Profile.beta(scenario.skew))
    count, kept = len(truth.onset), _kept(time, truth, scenario.cut)
    if scenario.dims:
        truth = truth._replace(displacement=_vectors(rng, count, scenario.dims, scenario.distance, scenario.turn))
        position = rng.normal(0, scenario.noise, (len(time), scenario.dims)) + true_position(time, truth)
        if scenario.lifelike:
            position += strayed(time, truth, truth.displacement, scenario.pace, rng)
        if scenario.tremor_size:
            position += scenario.tremor_size * tremor(time, scenario.dims, scenario.tremor_hz, rng)
        position = position[kept]
    if scenario.rotation:
        start = Rotation.random(rng=rng).as_quat(scalar_first=True)
        truth = truth._replace(rotvec=_vectors(rng, count, 3, scenario.angle, scenario.turn), start_rotation=start)
        noise = Rotation.from_rotvec(rng.normal(0, scenario.rotation_noise, (len(time), 3)))
        turned = _product(time, truth) * noise
        if scenario.lifelike:
            turned = Rotation.from_rotvec(strayed(time, truth, truth.rotvec, scenario.pace, rng)) * turned
        if scenario.rotation_tremor_size:
            turned = (
                Rotation.from_rotvec(scenario.rotation_tremor_size * tremor(time, 3, scenario.tremor_hz, rng)) * turned
            )
        rotation = turned.as_quat(scalar_first=True)[kept]
    return Trial(Recording(time[kept], position=position, rotation=rotation, unit="m"), truth)


def f1_score(truths: Sequence[Submovements], timings: Sequence[tuple[Floats, Floats]], within: float = WITHIN) -> float:
    """Return F1 over all (onset, duration) arrays. A hit's onset and end are near those of one true submovement."""
    hits = total = 0
    for truth, timing in zip(truths, timings, strict=True):
        hits += int(np.sum(partners(spans(*timing), spans(truth.onset, truth.duration), within) >= 0))
        total += len(timing[0]) + len(truth.onset)
    return 2 * hits / total


def spans(onset: Floats, duration: Floats) -> Floats:
    return np.column_stack([onset, onset + duration])


def partners(found: Floats, true: Floats, within: float = WITHIN) -> Indices:
    """Pair (onset, end) rows one to one. For each found row, return the index of its true row, or -1."""
    near = KDTree(found).sparse_distance_matrix(KDTree(true), within, p=np.inf, output_type="ndarray")
    return _paired(near, len(found), len(true))


def peaks(model: Submovements | Fit) -> tuple[Floats, Floats]:
    """Return each submovement's time of peak speed, and its displacement or else its rotation vector."""
    vectors = model.rotvec if model.displacement is None else model.displacement
    return model.onset + model.profile.peak[0] * model.duration, np.asarray(vectors)


def partners_by_peak(
    found: tuple[Floats, Floats], true: tuple[Floats, Floats], within: float | Floats = WITHIN
) -> Indices:
    """Pair `peaks` one to one, as `partners` does. Bells of different shapes share a peak, but not an onset.

    `within` may have a value for each true submovement.
    """
    limits, trees = np.broadcast_to(within, true[0].shape), [KDTree(times[:, None]) for times, _ in (found, true)]
    near = trees[0].sparse_distance_matrix(trees[1], limits.max(initial=0), output_type="ndarray")
    near = near[near["v"] <= limits[near["j"]]]
    own, wanted = found[1][near["i"]], true[1][near["j"]]
    alike = np.linalg.norm(own - wanted, axis=1) < VECTOR_WITHIN * np.linalg.norm(wanted, axis=1)
    return _paired(near[alike], len(found[0]), len(true[0]))


def f1_by_peak(
    found: Sequence[tuple[Floats, Floats]], true: Sequence[tuple[Floats, Floats]], within: float = WITHIN
) -> float:
    """Return F1 over the `peaks` of many recordings."""
    hits = sum(np.count_nonzero(partners_by_peak(*pair, within) >= 0) for pair in zip(found, true, strict=True))
    return float(2 * hits / sum(len(times) for times, _ in [*found, *true]))


def _paired(near: np.ndarray, found: int, true: int) -> Indices:
    links = csr_array((np.ones(len(near)), (near["i"], near["j"])), shape=(found, true))
    return maximum_bipartite_matching(links, perm_type="column")


def true_position(time: Floats, truth: Submovements) -> Floats:
    finished = np.searchsorted(truth.onset + truth.duration, time, side="right")
    path = np.cumsum(np.pad(truth.displacement, ((1, 0), (0, 0))), axis=0)[finished]
    for (span, progress), displacement in zip(_under_way(time, truth), truth.displacement, strict=True):
        path[span] += progress * displacement
    return path


def _kept(time: Floats, truth: Submovements, cut: float) -> slice:
    if not cut or not len(truth.onset):
        return slice(None)
    start, end = truth.onset[0] + cut * truth.duration[0], truth.onset[-1] + (1 - cut) * truth.duration[-1]
    return slice(max(np.searchsorted(time, start, side="right") - 1, 0), np.searchsorted(time, end) + 1)


def _vectors(
    rng: np.random.Generator, count: int, dims: int, sizes: tuple[float, float], turn: tuple[float, float] | None
) -> Floats:
    directions = rng.normal(size=(count, dims))
    lengths = np.exp(rng.uniform(np.log(sizes[0]), np.log(sizes[1]), count))
    if turn:
        for later in range(1, count):
            directions[later] = _turned(directions[later - 1], directions[later], rng.uniform(*turn))
    return directions * (lengths / np.linalg.norm(directions, axis=1))[:, None]


def _turned(direction: Floats, towards: Floats, angle: float) -> Floats:
    """Return the direction turned by the angle. On a line, it reverses if the angle is more than a right one."""
    ahead = direction / np.linalg.norm(direction)
    if len(ahead) == 1:
        return ahead * np.copysign(1, np.cos(angle))
    aside = towards - ahead * (towards @ ahead)
    return np.cos(angle) * ahead + np.sin(angle) * aside / np.linalg.norm(aside)


def _under_way(time: Floats, truth: Submovements) -> list[tuple[slice, Floats]]:
    """Return the samples in which each submovement is under way, and its progress there."""
    edges = zip(np.searchsorted(time, truth.onset), np.searchsorted(time, truth.onset + truth.duration), strict=True)
    rows = [slice(*edge) for edge in edges]
    return [(span, truth.profile.on_host(time[span], truth.onset[j], truth.duration[j])) for j, span in enumerate(rows)]


def _product(time: Floats, truth: Submovements) -> Rotation:
    finished = np.searchsorted(truth.onset + truth.duration, time, side="right")
    poses = Rotation.from_quat(via_poses(truth.start_rotation, truth.rotvec)[finished], scalar_first=True)
    for (span, progress), rotvec in zip(_under_way(time, truth), truth.rotvec, strict=True):
        poses[span] = Rotation.from_rotvec(progress * rotvec) * poses[span]
    return poses
