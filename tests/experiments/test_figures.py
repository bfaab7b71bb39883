from itertools import product

from matplotlib.backends.backend_agg import RendererAgg
from PIL import Image

from jaxjerk.experiments.sweep.figures import save_summary, summary_figure


def test_keys_become_the_axis_the_colours_and_the_rows():
    rows = [{"x": x, "case": case, "z": z, "f1": x * z / 100} for x, case, z in product((3, 1), ("_a", "b"), (2, 5))]
    figure = summary_figure(rows, ["x", "case", "z"], ["f1"], "")
    assert [axes.get_title("left") for axes in figure.axes] == ["z = 2", "z = 5"]
    assert figure.axes[1].lines[0].get_xydata().tolist() == [[1, 0.05], [3, 0.15]]
    assert [text.get_text() for text in figure.legends[0].texts] == ["_a", "b"]


def test_names_stay_text(tmp_path, monkeypatch):
    """As mathematics, the title would be an error, and the names would lose their dollar signs."""
    drawn, draw_text = {}, RendererAgg.draw_text

    def noting(renderer, context, x, y, words, *font_and_angle, ismath=False, **others):
        drawn[words] = ismath
        draw_text(renderer, context, x, y, words, *font_and_angle, ismath=ismath, **others)

    monkeypatch.setattr(RendererAgg, "draw_text", noting)
    rows = [{"case": r"$\alpha$ 手", "$k$": "$b_1$", "band": "$2$", "f1": 0.5}]
    save_summary(tmp_path / "a.png", rows, ["case", "$k$", "band"], ["f1"], "$^^$")
    assert drawn.keys() >= {r"$\alpha$ 手", "$k$", "$b_1$", "band = $2$", "$^^$"}
    assert not any(drawn.values())
    with Image.open(tmp_path / "a.png") as picture:
        assert picture.convert("L").getextrema() == (0, 255)


def test_repeats_share_a_mark_at_their_mean_with_a_bar_over_their_range():
    rows = [{"x": x, "seed": seed, "f1": x * seed / 8} for x, seed in product((1, 2), (1, 3))]
    (axes,) = summary_figure(rows, ["x"], ["f1"], "").axes
    assert axes.lines[0].get_xydata().tolist() == [[1, 0.25], [2, 0.5]]
    assert axes.collections[0].get_segments()[1].tolist() == [[2, 0.25], [2, 0.75]]
