import numpy as np
import pandas as pd
import pytest
from made_trials import EDGE, TIME, in_segments, reach
from numpy.testing import assert_allclose

import jaxjerk
from jaxjerk import Recording
from jaxjerk.study.columns import MOVEMENT_MEASURES
from jaxjerk.study.options import StudyOptions
from jaxjerk.study.quality import absent_rows, quality
from jaxjerk.study.tables import track_cells
from jaxjerk.study.track import Track

REACH, TASK = (0.5, 0.5, 1, 0), {"target": "1,0.1", "target_radius": 0.3, "cue": 0.2}
AT_120_HZ = np.arange(240) / 120


def known(pair):
    """Return the measures of a movement that are not empty."""
    (row,) = jaxjerk.movements(*pair, **TASK).to_dict("records")
    return {name: row[name] for name in ("cut", *MOVEMENT_MEASURES) if not pd.isna(row.get(name))}


@pytest.mark.parametrize(
    ("first", "last", "names"),
    [
        (0, 0.7, "onset reaction_time"),
        (0, 0.9, "onset reaction_time peak_speed time_to_peak direction_error time_to_target"),
        (0.8, 3, "offset endpoint_error"),
        (0.6, 3, "offset endpoint_error peak_speed"),
        (0.6, 0.9, "peak_speed"),
    ],
)
def test_a_cut_reach_has_only_the_measures_that_were_recorded(first, last, names):
    found, whole = known(reach(REACH, time=TIME[(first <= TIME) & (last >= TIME)])), known(reach(REACH))
    assert (found.pop("cut"), whole["cut"], set(found)) == (True, False, set(names.split()))
    assert found == pytest.approx({name: whole[name] for name in found}, abs=0.01)


def test_a_trial_that_was_trimmed_at_the_threshold_is_whole():
    found = known(reach(REACH, time=TIME[abs(TIME - 0.75) <= 0.5 * (0.5 - EDGE)]))
    assert (found["cut"], found["movement_time"]) == (False, pytest.approx(0.5 * (1 - 2 * EDGE), abs=0.01))


def test_a_cut_correction_leaves_the_measures_of_the_primary():
    found = known(reach(REACH, (1, 0.3, 0, 0.15), time=TIME[TIME <= 1.15]))
    assert found["cut"]
    assert {"primary_duration", "primary_error", "direction_error"} <= found.keys()
    assert not {"movement_time", "corrections", "correction_duration", "endpoint_error"} & found.keys()


def test_the_halves_of_a_reach_around_a_jump_are_cut_and_count_once():
    fit, recording = in_segments(reach((0.3, 0.5, 1, 0), (1.7, 0.5, 0, 1)), (0, 1.93), (1.98, 3))
    table = jaxjerk.movements(fit, recording)
    assert (table.cut.tolist(), table.path_length.count(), table.submovements.sum()) == ([False, True, True], 1, 1)
    assert track_cells(fit, recording, Track.of(fit, recording, StudyOptions()))["movements"] == 2
    assert jaxjerk.speed_profiles(fit, recording).speed_50.notna().tolist() == [True, False, False]


def with_gap(first, frames):
    return reach(REACH, time=np.delete(AT_120_HZ, round(120 * first) + np.arange(frames)))


@pytest.mark.parametrize("first", [0.2, 0.55, 0.6, 0.7, 0.85])
@pytest.mark.parametrize("frames", [1, 3, 12])
def test_a_gap_leaves_a_measure_as_it_is_or_empty(first, frames):
    found, whole = known(pair := with_gap(first, frames)), known(with_gap(0, 0))
    assert ("ldlj" in found) == (frames < 12 or first == 0.2)
    assert found.pop("ldlj", whole["ldlj"]) == pytest.approx(whole["ldlj"], abs=0.1)
    assert found == pytest.approx({name: whole[name] for name in found}, abs=0.02, rel=0.01)
    assert {"movement_time", "path_length", "corrections"} <= found.keys()
    assert quality(*pair)["left_out"] == pytest.approx(frames / 240)


def test_a_long_gap_takes_the_measures_of_what_it_hides():
    start, middle, end = (known(with_gap(first, 24)) for first in (0.45, 0.65, 0.85))
    assert [one["cut"] for one in (start, middle, end)] == [True, False, True]
    assert [{"onset", "offset", "peak_speed", "corrections"} & one.keys() for one in (start, middle, end)] == [
        {"offset", "peak_speed"},
        {"onset", "offset"},
        {"onset", "peak_speed"},
    ]


def test_a_mouse_that_is_logged_only_while_it_moves_loses_nothing():
    time = TIME[(TIME == 0) | (abs(TIME - 0.75) < 0.24) | (abs(TIME - 1.35) < 0.14) | (TIME == 3)]
    found = known(reach(REACH, (1.2, 0.3, 0, 0.1), time=time))
    assert (found["cut"], found["corrections"], "ldlj" in found) == (False, 1, True)


def test_a_cut_movement_keeps_its_partner():
    tracks = [reach(REACH, name="hand", time=TIME[TIME < 0.8]), reach((0.4, 0.5, 1, 0), name="head")]
    assert_allclose(jaxjerk.movements(*zip(*tracks, strict=True), pair="head,hand").lead, [-0.1, 0.1], atol=0.005)


STEADY = np.arange(300) / 100


@pytest.mark.parametrize(
    ("time", "absent"),
    [
        pytest.param(np.delete(STEADY, np.arange(5, 300, 10)), 30, id="single frames"),
        pytest.param(np.round(np.arange(300) / 136, 3), 0, id="rounded stamps"),
        pytest.param(STEADY + 0.007 * (np.arange(300) % 20 == 5), 0, id="late frames"),
        pytest.param(np.arange(300) // 3 * 0.03 + np.arange(300) % 3 * 1e-4, 0, id="bursts"),
        pytest.param(np.arange(300) // 2 * 0.02, 0, id="repeated stamps"),
    ],
)
def test_rows_are_absent_only_if_the_tracker_had_more(time, absent):
    assert absent_rows(Recording(time, position=time)) == absent


def test_rows_that_the_user_left_out_are_not_absent():
    frame = pd.DataFrame({"time": STEADY, "x": STEADY, "pressure": abs(STEADY - 1) > 0.2}).drop(range(200, 207))
    (recording,) = jaxjerk.read(frame.astype(float), keep="pressure>0", start=0.3).values()
    assert absent_rows(recording) == 7


@pytest.mark.parametrize(
    "spans", [[(0, 0.7), (0.72, 3)], [(0, 0.6), (0.62, 0.85), (0.87, 3)], [(0, 0.7), (0.72, 0.75), (0.8, 3)]]
)
def test_a_submovement_that_jumps_cut_in_pieces_counts_once(spans):
    whole = reach(REACH, (0.65, 0.45, 0, 0.4), (2, 0.3, 2, 0))
    fit, recording = in_segments(whole, *spans)
    assert len(fit.onset) > 4
    for name in ("submovements", "median_duration", "median_amplitude"):
        assert getattr(fit.measures(), name) == pytest.approx(getattr(whole[0].measures(), name))
    table = jaxjerk.movements(fit, recording)
    assert (set(table.total_submovements), table.track_share.iloc[-1]) == ({3}, pytest.approx(2 / 3.4))


def test_two_submovements_on_either_side_of_a_gap_count_twice():
    fit, _ = in_segments(reach(REACH, (0.95, 0.5, 1, 0)), (0, 0.9), (1.05, 3))
    assert fit.measures().submovements == 2
