import pickle

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import (
    DISPLACEMENT,
    DURATION,
    ONSET,
    TIME,
    angle_between,
    assert_finds,
    noise,
    positions,
    progress,
    rotations,
)

from jaxjerk import JaxJerkError, Recording, Stream, decompose, load

LONG = np.arange(600) / 100
TIMING = np.add.outer([0, 2, 4], ONSET).ravel(), np.tile(DURATION, 3)
PATH = progress(LONG, *TIMING) @ np.tile(DISPLACEMENT, (3, 1)) + noise((600, 3), 5e-4)


def pushed(stream, time, size=5, **channels):
    spans = [slice(start, start + size) for start in range(0, len(time), size)]
    return [(time[s][-1], stream.push(time[s], **{name: v[s] for name, v in channels.items()})) for s in spans]


def test_submovements_become_final_in_time_and_never_change(tmp_path):
    stream = Stream(name="hand", unit="m")
    updates = pushed(stream, 1.75e9 + LONG, position=PATH)
    fit = stream.close()
    assert_finds(fit, 1.75e9 + TIMING[0], TIMING[1])
    assert all(np.all(now - update.final.onset - update.final.duration < 1) for now, update in updates)
    models = [update.final for _, update in updates] + [updates[-1][1].pending]
    assert sum(len(model.onset) for model in models[:-1]) == 8
    assert_array_equal(np.concatenate([model.onset for model in models])[:8], fit.onset[:8])
    assert_array_equal(np.concatenate([model.displacement for model in models])[:8], fit.displacement[:8])
    starts = np.concatenate([model.via_points()[:-1] for model in models])
    assert_allclose(starts, fit.model.via_points()[:-1], atol=1e-6)
    assert fit.rms == pytest.approx(np.sqrt(np.mean(np.sum((fit.position(1.75e9 + LONG) - PATH) ** 2, axis=1))), 1e-3)
    fit.save(tmp_path / "fit.json")
    table = load(tmp_path / "fit.json").to_frame()
    assert np.all(abs(table.onset - 1.75e9 - TIMING[0]) < 5 * table.onset_se)
    assert table.onset_se.max() < 0.02
    assert table.probability.min() > 0.9


@pytest.mark.slow
def test_a_pose_is_followed_with_no_compilation_after_the_start():
    compiled, turns = [], rotations() * np.resize([1, -1, -1], 200)[:, None]

    def note(event, seconds, **_):
        compiled.extend([event] * ("compile" in event))

    stream = Stream(rotation=True)
    jax.monitoring.register_event_duration_secs_listener(note)
    updates = pushed(stream, TIME, position=positions(), rotation=turns)
    fit = stream.close()
    jax.monitoring.unregister_event_duration_listener(note)
    assert compiled == []
    assert_finds(fit)
    assert angle_between(fit.rotation(TIME), turns).max() < 0.01
    assert angle_between(updates[-1][1].end_rotation, turns[-1]) < 0.01


def test_the_end_of_a_reach_is_predicted_before_it_is_reached():
    stream = Stream()
    assert stream.push([], np.zeros((0, 3))).end_position is None
    for time, position in zip(TIME[:49], positions(), strict=False):
        update = stream.push(time, position)
    assert (len(update.final.onset), len(update.pending.onset)) == (0, 1)
    assert np.linalg.norm(update.end_position - DISPLACEMENT[0]) < 0.1 * np.linalg.norm(DISPLACEMENT[0])


def test_one_large_push_finds_the_same():
    stream = Stream()
    assert len(stream.push(LONG, PATH).final.onset) == 8
    assert_finds(stream.close(), *TIMING)


def test_faults_are_left_out_or_split_at():
    time, path = LONG + 3 * (LONG >= 4), PATH + 2 * (LONG >= 2)[:, None]
    path[[0, 130]], path[250:255] = 9, np.nan
    stream = Stream()
    updates = pushed(stream, time, position=path)
    fit = stream.close()
    assert_finds(fit, TIMING[0] + 3 * (TIMING[0] >= 4), TIMING[1])
    assert (fit.report.outliers, fit.report.jumps, fit.report.skipped) == ((0, 1.3), ((1.99, 2),), 5)
    assert_allclose(fit.report.gaps, [(2.49, 2.55), (3.99, 7)])
    assert (updates[-1][1].segment, len(fit.rows)) == (2, 593)
    assert [len(segment.samples(Recording(time, position=path)).time) for segment in fit.segments] == [198, 195, 200]


def test_a_controller_that_is_parked_until_it_is_found_makes_no_submovement():
    time = np.arange(600) / 100
    stream = Stream()
    pushed(stream, time, 20, position=np.where(time[:, None] < 4, 2.0, positions(time - 4)))
    assert_finds(stream.close(), 4 + ONSET)


def test_memory_stays_flat():
    stream, sizes = Stream(), []
    for lap in range(3):
        stream.push(LONG + 6 * lap, PATH + 3 * lap * DISPLACEMENT.sum(axis=0))
        sizes.append(len(pickle.dumps(stream)))
    assert sizes[2] - sizes[0] < PATH.nbytes / 3


def test_a_refused_push_changes_nothing():
    stream = Stream()
    for arguments, message in [
        ((1e3 * TIME, positions()), "Check the unit of time"),
        ((TIME, positions()[:, :2]), "dims=3, but the position has 2"),
        ((TIME, positions(), rotations()), r"need a Stream\(dims=3, rotation=True\)"),
    ]:
        with pytest.raises(JaxJerkError, match=message):
            stream.push(*arguments)
    with pytest.raises(JaxJerkError, match="too few samples"):
        stream.close()
    stream.push(TIME, positions())
    with pytest.raises(JaxJerkError, match="time goes backwards"):
        stream.push(1.0, [0, 0, 0])
    assert_finds(stream.close())
    assert stream.close().report.total == 200
    with pytest.raises(JaxJerkError, match="closed"):
        stream.push(3.0, [0, 0, 0])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"tolerance": 0.01}, "needs a whole recording"), ({"dims": 0}, "dims must be"), ({"delay": 0}, "delay must be")],
)
def test_impossible_streams(keywords, message):
    with pytest.raises(JaxJerkError, match=message):
        Stream(**keywords)


def test_a_push_that_spans_a_jump_keeps_the_goals_of_both_segments():
    path = PATH + 2 * (LONG >= 2)[:, None]
    parts = Stream().push(LONG, path).final_by_segment
    assert {number: len(model.onset) for number, model in parts.items()} == {0: 3, 1: 5}
    assert_allclose([parts[0].via_points()[3], parts[1].via_points()[3]], path[[199, 399]], atol=0.003)


def test_drift_is_judged_by_the_whole_past_as_decompose_does():
    """The last window holds no rest, so by itself it would put the drift far too high."""
    onset = np.arange(2, 6, 0.3)
    path = progress(LONG, onset, np.full(len(onset), 0.5)) @ noise((len(onset), 3), 0.1) + noise((600, 3), 2e-4)
    stream = Stream(motion="human")
    stream.push(LONG, path)
    fits = stream.close(), decompose(Recording(LONG, position=path), motion="human")
    live, whole = (fit.segments[0].weights for fit in fits)
    assert live.misfit.rest_drift * live.noise == pytest.approx(whole.misfit.rest_drift * whole.noise, rel=0.1)
