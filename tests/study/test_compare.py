import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import jaxjerk
from jaxjerk import JaxJerkError
from jaxjerk.report.comparison import plot_measures
from jaxjerk.study.intervals import interval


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


@pytest.mark.parametrize("sizes", [[4], [8], [7, 12]])
def test_one_interval_in_twenty_misses(sizes):
    rng = np.random.default_rng(1)
    found = [interval([rng.normal(0, size, size) for size in sizes], 0.95, 199, seed) for seed in range(600)]
    assert 0.025 < np.mean([low > 0 or high < 0 for _, low, high in found]) < 0.075


def test_tied_or_single_values_give_a_finite_interval_or_none():
    mostly_equal = np.array([0.0] * 7 + [1])
    assert_allclose(
        interval([mostly_equal], 0.95, 999, 0)[1:], stats.ttest_1samp(mostly_equal, 0).confidence_interval()
    )
    for values in ([2.0], [2.0] * 9):
        assert_allclose(interval([np.array(values)], 0.95, 999, 0), [2, np.nan, np.nan])


def test_what_is_left_out_is_said():
    table = study().assign(largest=True, travel=1.0)
    table.loc[0, "largest"], table.loc[1, "travel"], table.loc[2, "condition"] = False, 2, None
    comparison = jaxjerk.compare(table[:-5], keep="travel<1.5", order="hard,easy")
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
