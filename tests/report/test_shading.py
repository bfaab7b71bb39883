"""The made fits have the probabilities 0.9, 0.6 and 0.3."""

import numpy as np
import pytest
from made_fits import without_chances
from made_scenes import made_track
from made_trials import reach
from matplotlib.collections import PolyCollection

from jaxjerk.report.contact_sheet import thumbnail
from jaxjerk.report.content.tables import count_rows
from jaxjerk.report.figure import plot_for_print
from jaxjerk.report.pictures.scene import Sheet
from jaxjerk.report.pictures.sheet_figure import sheet_figure
from jaxjerk.report.plot import plot
from jaxjerk.study.options import MovementOptions

FIT, RECORDING = reach((0.2, 0.5, 0.8, 0), (0.6, 0.3, 0, 0.2), (0.85, 0.3, 0.1, 0))


def sheet(fit, recording):
    return sheet_figure(Sheet([thumbnail(fit, recording, "", MovementOptions(), None)]))


def opacities(figure):
    axes = figure.axes[0]
    bells = [one for one in axes.collections if type(one) is PolyCollection and one.get_transform() == axes.transData]
    return np.concatenate([one.get_facecolor()[:, 3] for one in bells])


def legend(figure):
    return [text.get_text() for text in figure.legends[0].texts]


@pytest.mark.parametrize("draw", [plot, plot_for_print, sheet])
def test_a_less_probable_bell_is_fainter_and_those_of_an_earlier_result_are_alike(draw):
    assert (np.diff(opacities(figure := draw(FIT, RECORDING))) < -0.1).tolist() == [True, True]
    assert "probability 1" in legend(figure)
    assert np.ptp(opacities(draw(without_chances(FIT), RECORDING))) == 0


def test_the_legend_has_no_probability_where_none_is_shown():
    earlier = without_chances(FIT)
    hidden = plot_for_print(FIT, RECORDING, hide="probability")
    for figure in (plot(earlier, RECORDING), plot_for_print(earlier, RECORDING), hidden):
        assert "probability 1" not in legend(figure)
    assert np.ptp(opacities(hidden)) == 0


def test_the_picture_has_the_numbers_unless_they_would_crowd_it():
    assert [text.get_text() for text in plot(FIT, RECORDING).axes[0].texts] == ["0.90", "0.60", "0.30"]
    assert not plot(*made_track(count=21)).axes[0].texts


def test_the_report_lists_the_plausible_counts_and_groups_many():
    assert dict(count_rows(made_track(count=2)[0])) == pytest.approx({"1": 0.095, "2": 0.67, "3": 0.225, "4": 0.01})
    assert count_rows(without_chances(FIT)) == []
    names, probabilities = zip(*count_rows(made_track(count=300)[0]), strict=True)
    assert (len(names) <= 7, " to " in names[0], 0.99 <= sum(probabilities) <= 1) == (True, True, True)
