"""The made fits have the probabilities 0.9, 0.6 and 0.3, and the expected counts 1.05, 1.1 and 0.5."""

import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from made_fits import CHANCES, without_chances
from made_trials import in_segments, reach
from numpy.testing import assert_allclose
from projects import command, stand_in_for_the_search, write_trials

import jaxjerk

CORRECTED = (0.2, 0.5, 0.8, 0), (0.6, 0.3, 0, 0.2), (0.85, 0.3, 0.1, 0)
PREPARED = (0.2, 0.3, 0.1, 0), (0.4, 0.5, 0.8, 0), (0.85, 0.3, 0.1, 0)
COLUMNS = ["expected_submovements", "expected_corrections", "primary_probability", "correction_probability"]


def outcomes(first=0):
    """Return the probability of each true count of the submovements from `first` on, by going through all cases."""
    each, found = [(none, 1 - none - two, two) for _, none, two in np.transpose(CHANCES)[first:]], Counter()
    for counts in itertools.product(range(3), repeat=len(each)):
        found[sum(counts)] += np.prod([own[count] for own, count in zip(each, counts, strict=True)])
    return {count: probability for count, probability in found.items() if probability > 0}


def test_a_track_has_the_distribution_of_its_count_and_the_mean_of_that():
    fit, _ = reach(*CORRECTED)
    measures = fit.measures()
    assert fit.count_probabilities.to_dict() == pytest.approx(outcomes())
    assert_allclose([measures.expected_count, measures.expected_rate, measures.mean_probability], [2.65, 2.65 / 3, 0.6])
    assert [row.split()[-1] for row in str(fit).splitlines()[-4:]] == ["probability", "0.90", "0.60", "0.30"]


def test_a_submovement_that_a_jump_cuts_in_two_counts_once():
    fit, _ = in_segments(reach((0.5, 1.0, 1, 0)), (0, 1.0), (1.005, 3))
    counts = fit.count_probabilities
    assert (len(fit.onset), fit.measures().expected_count, counts @ counts.index) == pytest.approx((2, 1.05, 1.05))


@pytest.mark.parametrize(("submovements", "primary"), [(CORRECTED, 0), (PREPARED, 1)])
def test_the_expected_corrections_are_the_true_submovements_after_the_primary(submovements, primary):
    (row,) = jaxjerk.movements(*reach(*submovements))[COLUMNS].to_numpy()
    corrections = sum(max(count - 1, 0) * probability for count, probability in outcomes(primary).items())
    assert_allclose(row, [2.65, corrections, CHANCES.probability[primary], np.mean(CHANCES.probability[primary + 1 :])])


def test_a_cut_movement_has_no_expected_count():
    table = jaxjerk.movements(*reach((0.5, 1.0, 1, 0), time=np.arange(200) / 200))
    assert table[COLUMNS[:2]].isna().all(axis=None)


def test_an_earlier_result_has_empty_cells_and_is_compared_by_its_other_measures():
    fits, recordings = zip(*(reach(*CORRECTED, labels={"condition": name}) for name in "ab"), strict=True)
    earlier = list(map(without_chances, fits))
    assert jaxjerk.movements(earlier, recordings)[[*COLUMNS, "expected_rate"]].isna().all(axis=None)
    assert "probability" not in str(earlier[0])
    with pytest.raises(jaxjerk.JaxJerkError, match="fit its recording again"):
        _ = earlier[0].count_probabilities
    now, then = (
        set(jaxjerk.compare(jaxjerk.movements(own, recordings), within="none").conditions.measure)
        for own in (fits, earlier)
    )
    assert now - then == {*COLUMNS[:2], "expected_count", "expected_rate"}


@pytest.fixture
def fitted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("0.2", "0.8"):
        write_trials(f"p{name}.csv", float(name))
    return stand_in_for_the_search(monkeypatch)


@pytest.mark.usefixtures("fitted")
def test_the_command_compares_expected_counts_by_a_label_that_is_named_probability():
    command("fit p0.2.csv p0.8.csv --rate 50 --name-pattern p{probability}.csv --out out --no-plot")
    rows = pd.read_csv("out/submovements.csv")
    assert (set(rows.probability), set(rows.label_probability)) == ({0.9}, {0.2, 0.8})
    command("compare out --by probability --within none --measure expected_count,expected_corrections")
    assert_allclose(pd.read_csv("out/by-probability/conditions.csv")["mean"], [1.05, 1.05, 0.05, 0.05])


def test_a_stored_fit_with_no_probabilities_is_fitted_again(fitted, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("made_fits.chances_for", lambda _: None)
        command("fit p0.2.csv --rate 50 --out out --no-plot")
    for _ in range(2):
        command("fit p0.2.csv --rate 50 --out out --no-plot")
    assert (len(fitted), pd.read_csv("out/tracks.csv").expected_count.tolist()) == (4, [1.05, 1.05])
