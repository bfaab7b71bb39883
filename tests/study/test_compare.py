import numpy as np
import pandas as pd
import pytest
from made_trials import reach
from numpy.testing import assert_allclose
from scipy import stats

import jaxjerk
from jaxjerk import JaxJerkError
from jaxjerk.report.comparison import plot_measures
from jaxjerk.study.comparison.intervals import interval, overlapping


def study(subjects=10, effect=0.1):
    """Subjects differ far more than conditions do."""
    rng = np.random.default_rng(0)
    rows = [
        {"subject": f"s{subject}", "condition": condition, "group": subject % 2, "movement_time": value}
        for subject in range(subjects)
        for condition, shift in (("easy", 0), ("hard", effect))
        for value in subject + shift + rng.normal(0, 0.05, 5)
    ]
    return pd.DataFrame(rows)


def test_an_effect_within_subjects_is_found_beside_their_differences():
    comparison = jaxjerk.compare(table := study(), by="condition", within="subject")
    (row,) = comparison.differences.itertuples()
    means = table.groupby(["condition", "subject"]).movement_time.mean()
    expected = stats.ttest_rel(means["hard"], means["easy"]).confidence_interval()
    assert (row.condition, row.reference, row.subjects, row.paired) == ("hard", "easy", 10, True)
    assert_allclose([row.low, row.high], expected, atol=0.005)
    assert_allclose(comparison.conditions["mean"], means.groupby("condition").mean())
    assert "excludes 0" in repr(comparison)
    assert "excludes 0" not in repr(jaxjerk.compare(study(effect=0)))


def test_repeating_a_subjects_trials_changes_nothing():
    table = study()
    repeated = pd.concat([table] + [table[table.subject == "s3"]] * 20)
    pd.testing.assert_frame_equal(jaxjerk.compare(repeated).differences, jaxjerk.compare(table).differences)


def test_groups_of_different_subjects_are_compared_unpaired():
    (row,) = jaxjerk.compare(study(8), by="group").differences.itertuples()
    expected = stats.ttest_ind([1, 3, 5, 7], [0, 2, 4, 6], equal_var=False).confidence_interval()
    assert not row.paired
    assert_allclose([row.low, row.high], expected, atol=0.1)


@pytest.mark.parametrize("resamples", [None, 199])
@pytest.mark.parametrize("sizes", [[4], [8], [7, 12]])
def test_one_interval_in_twenty_misses(sizes, resamples):
    rng = np.random.default_rng(1)
    found = [interval([rng.normal(0, size, size) for size in sizes], 0.95, resamples, seed) for seed in range(600)]
    assert 0.025 < np.mean([low > 0 or high < 0 for _, low, high in found]) < 0.075


def test_tied_or_single_values_give_a_finite_interval_or_none():
    mostly_equal = np.array([0.0] * 7 + [1])
    assert_allclose(
        interval([mostly_equal], 0.95, 999, 0)[1:], stats.ttest_1samp(mostly_equal, 0).confidence_interval()
    )
    for values in ([2.0], [2.0] * 9):
        assert_allclose(interval([np.array(values)], 0.95, 999, 0), [2, np.nan, np.nan])


@pytest.mark.parametrize("resamples", [None, 9999])
@pytest.mark.parametrize("values", [[0] * 9 + [0.1, 0.5, 0.6], [1, 1.001, 1.002, 1.001, 2, 3]])
def test_nearly_tied_values_give_students_interval(values, resamples):
    found = interval([np.array(values)], 0.95, resamples, 0)
    assert_allclose(found[1:], stats.ttest_1samp(values, 0).confidence_interval())


def test_the_bootstrap_widens_the_interval_of_skewed_values():
    values = [np.random.default_rng(0).lognormal(0, 1, 30)]
    plain, resampled = (interval(values, 0.95, resamples, 0) for resamples in (None, 9999))
    assert 1.02 < (resampled.high - resampled.low) / (plain.high - plain.low) <= 1.5


def tracks(**columns):
    """Each subject has a track of a reach and a twitch, and one of a reach alone, in each condition."""
    own = {"movement": [0, 1, 0], "largest": [True, False, True], "rate": [2, 2, 1.0]}
    own |= {"movement_time": [1, 0.1, 0.5], "path_length": [9, 1, 5.0]} | columns
    cells = [(subject, condition) for subject in "abc" for condition in ("easy", "hard")]
    parts = [{"file": f"{one}{other}", "track": [1, 1, 2], "subject": one, "condition": other} for one, other in cells]
    return pd.concat([pd.DataFrame(part | own) for part in parts])


def means(table, **options):
    return jaxjerk.compare(table, **options).conditions.groupby("measure")["mean"].first().to_dict()


def test_with_no_target_tracks_are_compared_whole_and_count_equally():
    expected = {"rate": 1.5, "total_movement_time": 0.8, "total_path_length": 7.5, "movement_time": 0.705}
    assert means(tracks()) == pytest.approx(expected | {"path_length": 6.6})
    assert means(tracks(), movements="all", measures="movement_time,rate") == pytest.approx(
        {"movement_time": 1.6 / 3, "rate": 1.5}
    )
    assert means(tracks(), movements="largest") == {"movement_time": 0.75, "path_length": 7}


def test_a_track_with_a_cut_movement_has_no_sums():
    table = tracks(movement_time=[1, np.nan, 0.5], cut=[False, True, False])
    assert means(table, measures="total_movement_time") == {"total_movement_time": 0.5}
    assert "6 cut movements" in repr(jaxjerk.compare(table))


def test_a_twitch_does_not_stand_for_a_track_whose_reach_is_cut():
    table = tracks(movement_time=[np.nan, 0.1, 0.5], cut=[True, False, False], track_share=[0.9, 0.1, 1])
    assert means(table, measures="movement_time") == {"movement_time": 0.5}
    assert means(table.assign(track_share=[0.4, 0.6, 1] * 6), measures="movement_time") == {"movement_time": 0.3}


def test_with_a_target_the_aimed_movement_counts_and_the_largest_only_where_that_is_unknown():
    assert means(tracks(aimed=[False, True, None]))["movement_time"] == pytest.approx(0.3)
    assert "6 tracks left out for having no aimed" in repr(jaxjerk.compare(tracks(aimed=[False, True, False])))


def test_directions_on_either_side_of_a_half_turn_average_to_it():
    table = study(effect=0).assign(direction_error=[3.1, -3.1] * 50)
    found = jaxjerk.compare(table, measures="direction_error")
    assert_allclose([*abs(found.conditions["mean"]), *found.differences.difference], [np.pi, np.pi, 0], atol=0.02)


def test_the_movement_time_of_an_earlier_table_is_never_taken_for_todays():
    earlier = tracks(primary_share=1.0, endpoint_error=0.1, reaction_time="early")
    assert means(earlier).keys() == {"threshold_time", "path_length", "primary_share", "endpoint_error"}
    assert (means(earlier)["threshold_time"], means(earlier, measures="movement_time")["movement_time"]) == (0.75, 0.75)
    assert "jaxjerk 0.2 measured 18 movements" in repr(jaxjerk.compare(earlier))
    later = tracks(cut=False, threshold_time=0.75, movement_time=2.0).assign(file=lambda table: table.file + "2")
    joined = means(pd.concat([tracks(), later]), movements="largest")
    assert (joined["movement_time"], joined["threshold_time"]) == (2, 0.75)


def test_what_is_left_out_is_said():
    table = study().assign(largest=True, travel=1.0)
    table.loc[0, "largest"], table.loc[1, "travel"], table.loc[2, "condition"] = False, 2, None
    comparison = jaxjerk.compare(table[:-5], keep="travel<1.5", order="hard,easy", movements="largest")
    for note, part in zip(comparison.notes, ["larger", "travel<1.5", "empty condition", "s9"], strict=True):
        assert part in note
    assert comparison.conditions[["condition", "movements"]].to_numpy().tolist() == [["hard", 45], ["easy", 47]]
    assert (comparison.differences.subjects[0], comparison.differences.difference[0] < 0) == (9, True)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"by": "kind"}, "no label 'kind'. The labels are subject, condition, group"),
        ({}, {"within": "person"}, "--within none"),
        ({}, {"by": "subject"}, "both subject"),
        ({}, {"order": "easy,soft"}, "no movement has the condition 'soft'"),
        ({}, {"measures": "subject"}, "does not hold numbers"),
        ({}, {"keep": "group>5"}, "no movement is left"),
        ({}, {"movements": "aimed"}, "no movement is aimed"),
        ({"condition": "easy"}, {}, "condition has 1"),
        ({"body": ["head", "hand"] * 50}, {}, "several bodies"),
        ({"unit": ["m", "mm"] * 50}, {}, "several units"),
    ],
)
def test_a_comparison_that_would_mislead_is_refused(columns, options, message):
    with pytest.raises(JaxJerkError, match=message):
        jaxjerk.compare(study().assign(**columns), **options)


def test_the_figure_has_a_point_for_each_subject():
    comparison = jaxjerk.compare(study().assign(unit="m"))
    (axes,) = plot_measures(comparison).axes
    points = np.concatenate([one.get_offsets()[:, 1] for one in axes.collections if len(one.get_offsets()) == 10])
    assert_allclose(np.sort(points), np.sort(comparison.subjects.value))
    assert axes.get_ylabel() == "movement time (s)"


def test_labels_that_look_alike_are_one_subject_and_one_condition():
    clean = study().replace({"s1": "Zo\xe9", "hard": "very hard"})
    mixed = clean.copy()
    mixed.iloc[::2] = clean.iloc[::2].replace({"Zo\xe9": "Zoe\u0301", "very hard": "very\xa0hard"})
    found = jaxjerk.compare(mixed, order="easy,very\xa0hard")
    pd.testing.assert_frame_equal(found.subjects, jaxjerk.compare(clean).subjects)


def test_a_guessed_encoding_of_a_table_is_reported(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("locale.getencoding", lambda: "UTF-8")
    study().replace("s1", "Jäger").assign(track="hand").to_csv(tmp_path / "saved.csv", index=False, encoding="cp1252")
    assert "Jäger" in set(jaxjerk.compare(tmp_path / "saved.csv").subjects.subject)
    assert "a guess: cp1252, which reads 'Jäger'. If that is wrong, save it in UTF-8" in caplog.text


def scheduled(condition_of, trials, subjects=12, seed=0):
    rng = np.random.default_rng(seed)
    rows = [
        {"subject": f"s{subject}", "trial": trial, "condition": condition_of(subject, trial)}
        | {"movement_time": level * (1 + trial / 10) + rng.normal(0, 0.1)}
        for subject, level in enumerate(rng.normal(0, 1, subjects))
        for trial in range(trials)
    ]
    return pd.DataFrame(rows)


def test_slopes_over_different_trials_of_the_same_subjects_are_paired():
    table = scheduled(lambda _, trial: "ab"[trial // 3], 6)
    (row,) = jaxjerk.compare(table, by="trial,condition").interactions.itertuples()
    slopes = table.movement_time.to_numpy().reshape(12, 2, 3) @ [-0.5, 0, 0.5]
    assert (row.condition, row.subjects) == ("slope", 12)
    assert_allclose([row.low, row.high], stats.ttest_rel(slopes[:, 1], slopes[:, 0]).confidence_interval())


def test_the_interaction_of_a_crossover_rests_on_each_subjects_sum():
    table = scheduled(lambda subject, trial: "ab"[(subject + trial) % 2], 2)
    row = jaxjerk.compare(table, by="trial,condition").interactions.iloc[0]
    sums = table.movement_time.to_numpy().reshape(12, 2).sum(axis=1)
    assert row.subjects == 12
    assert_allclose([row.low, row.high], stats.ttest_ind(sums[::2], sums[1::2], equal_var=False).confidence_interval())


def test_one_subject_in_both_groups_does_not_displace_the_others():
    table = scheduled(lambda subject, trial: "ab"[subject % 2 if subject else trial], 2)
    (row,) = jaxjerk.compare(table).differences.itertuples()
    means = table.groupby(["condition", "subject"]).movement_time.mean()
    assert (row.subjects, row.paired, row.difference) == (12, False, pytest.approx(means.b.mean() - means.a.mean()))
    assert row.low < row.difference < row.high


def test_one_interval_in_twenty_misses_if_groups_share_some_subjects():
    rng, misses = np.random.default_rng(0), 0
    for _ in range(400):
        first, second = (pd.Series(values) for values in rng.normal(0, 3, 20) + rng.normal(0, 1, (2, 20)))
        _, low, high = overlapping([first[:14], -second[6:]], 0.95)
        misses += low > 0 or high < 0
    assert 0.025 < misses / 400 < 0.075


@pytest.mark.parametrize("target", [None, "1,0"])
def test_trials_without_names_of_their_own_are_still_units(target):
    sizes = {"a": [0.9, 1.0, 1.1], "b": [1.2, 1.3, 1.35]}
    pairs = [
        reach((0.5, 0.5, size, 0), name="hand", labels={"condition": name}) for name in sizes for size in sizes[name]
    ]
    table = jaxjerk.movements(*zip(*pairs, strict=True), target=target)
    (row,) = jaxjerk.compare(table, within="none", measures="primary_amplitude").differences.itertuples()
    assert (row.subjects, row.paired) == (6, False)
    assert_allclose([row.low, row.high], stats.ttest_ind(sizes["b"], sizes["a"], equal_var=False).confidence_interval())


def test_keep_chooses_a_body_in_any_letter_case():
    table = pd.concat([study().assign(body=body) for body in ("left", "right", "head")])
    assert jaxjerk.compare(table, keep=["Body=left", "Body=right"]).conditions.movements.tolist() == [100, 100]


def test_a_track_that_cannot_use_the_target_has_the_measures_of_a_whole_track():
    table = jaxjerk.movements(*reach((0.5, 0.5, 1, 0), velocity=True), target="1,0")
    assert table.rate.tolist() == [pytest.approx(1 / 3)]
