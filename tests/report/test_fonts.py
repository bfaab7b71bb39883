from functools import cache

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.figure import Figure
from PIL import Image

from jaxjerk.report import fonts
from jaxjerk.report.saving import save_figure


@pytest.fixture(autouse=True)
def only_a_font_that_draws_hand_as_a_black_square(tmp_path, monkeypatch):
    pen, builder = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((0, 0))
    for corner in ((0, 1000), (1000, 1000), (1000, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder.setupGlyphOrder([".notdef", "hand"])
    builder.setupCharacterMap({ord("手"): "hand"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "hand": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "hand": (1000, 0)})
    builder.setupHorizontalHeader(ascent=1000, descent=0)
    builder.setupNameTable({"familyName": tmp_path.name, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "square.ttf")
    (tmp_path / "damaged.ttf").write_text("no font")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: list(map(str, tmp_path.glob("*.ttf"))))
    for name in ("_installed", "_families_for"):  # other tests have filled their caches, and will use them again
        monkeypatch.setattr(fonts, name, cache(getattr(fonts, name).__wrapped__))


def drawn(text, path):
    figure = Figure((1, 1))
    figure.text(0, 0, text, fontsize=72)
    save_figure(figure, path)
    with Image.open(path) as picture:
        return picture.convert("L")


def test_an_installed_font_draws_what_the_usual_one_lacks(tmp_path, caplog):
    assert drawn("手", tmp_path / "a.png").crop((20, 20, 80, 80)).getextrema() == (0, 0)
    assert "No installed font" not in caplog.text


def test_the_font_to_install_is_named_once(tmp_path, caplog):
    for _ in range(2):
        drawn("右手\n1°", tmp_path / "a.png")
    assert caplog.text.count("No installed font has '右'") == caplog.text.count("Noto Sans CJK") == 1


def test_a_byte_that_is_not_utf8_is_spelled_out(tmp_path):
    assert drawn("\udce9", tmp_path / "a.png") == drawn(r"\udce9", tmp_path / "b.png")
