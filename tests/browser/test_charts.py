import numpy as np
import pytest
from browser.user import COLLIDING
from made_fits import awkward_fits
from numpy.testing import assert_allclose
from playwright.sync_api import expect

ROLES = ("preparatory", "primary", "corrective")


def test_every_form_of_track_is_drawn(open_report):
    user = open_report("shapes")
    titles = [title for title, *_ in user.cells("tracks")]
    assert len(titles) == 14
    for title in titles:
        user.open_track(title)
        user.button("Next submovement").click()
        marked = [user.marks_selection(figure) for figure in ("speed", "path", "replay")]
        assert marked == [title != "still"] * 3, title
        assert "NaN" not in user.page.locator("#panels").inner_html(), title


def test_bells_stay_in_their_segment(open_report):
    user = open_report("shapes", track="segments")
    times = [round(x, 5) for role in ROLES for trace in user.traces("speed", role) for x in trace]
    assert {0.8, 1.3} <= set(times)
    assert [time for time in times if 0.8 < time < 1.3] == []


@pytest.mark.parametrize(
    ("report", "track", "chart"),
    [
        ("faulty", "faulty", "speed"),
        ("shapes", "ambiguous", "counts"),
        ("shapes", "ambiguous", "speed"),
        ("shapes", "ambiguous", "path"),
        ("shapes", "rotation alone", "path"),
    ],
)
def test_every_entry_of_a_legend_switches_its_traces(open_report, report, track, chart):
    user = open_report(report, track=track, submovement=1)
    entries, everything = user.page.locator(f"#{chart}-legend button").all(), user.shapes(chart)
    assert len(entries) >= 3
    for entry in entries:
        entry.click()
        assert len(user.shapes(chart)) < len(everything), entry.inner_text()
        entry.click()
        assert user.shapes(chart) == everything
    for entry in entries:
        entry.click()
    walls = "rgb(227, 230, 234)"
    assert {colour for _, colour in user.shapes(chart)} <= {walls}


def test_the_probability_shows_in_the_bells_the_table_and_the_counts_unless_the_result_has_none(open_report):
    user = open_report("shapes", track="overlapping", submovement=3)
    fills = "chart => [...new Set(chart.data.filter(one => one.kinds && one.fill).map(one => one.fillcolor.slice(7)))]"
    assert len(user.page.locator("#speed").evaluate(fills)) == 3
    expect(user.page.locator("#selection")).to_contain_text("probability 0.30")
    assert [row[5] for row in user.cells("submovements")] == ["0.90", "0.60", "0.30"]
    assert user.cells("true-counts")[2] == ["3", "", "0.45"]
    user.open_track("earlier")
    assert len(user.page.locator("#speed").evaluate(fills)) == 1
    assert "probability" not in user.page.locator("#panels").inner_text().lower()


def test_a_hidden_entry_stays_hidden_in_another_view(open_report):
    user = open_report("reach")
    user.page.locator("#speed-legend").get_by_role("button", name="primary").click()
    user.button("Zoom in").click()
    assert user.traces("speed", "primary") == []
    assert user.traces("speed", "corrective") != []


@pytest.mark.parametrize("track", ["overlapping", "x and z"])
def test_the_page_scrolls_over_the_path_and_the_path_has_a_reset(open_report, track):
    user = open_report("shapes", track=track)
    path, first = user.page.locator("#path"), user.shapes("path")
    path.hover()
    top = user.page.evaluate("scrollY")
    user.page.mouse.wheel(0, 120)
    user.wait_until("top => scrollY >= top + 119", top)
    assert user.shapes("path") == first

    def dragged():
        box = path.bounding_box()
        user.drag((box["x"] + 100, box["y"] + 100), (box["x"] + 160, box["y"] + 120))

    def zoomed():
        path.hover()
        outline = path.inner_html()
        user.page.keyboard.down("Control")
        user.page.mouse.wheel(0, -200)
        user.page.keyboard.up("Control")
        user.wait_until("outline => path.innerHTML !== outline", outline)

    for change in (dragged, user.button("Shrink the path").click, zoomed):
        change()
        assert user.shapes("path") != first
        user.button("Reset the path").click()
        assert user.shapes("path") == first
    expect(user.page.locator("#selection")).to_contain_text("no submovement")


@pytest.mark.parametrize("size", [(1400, 900), (400, 740)], ids=str)
def test_no_labels_collide(open_report, size):
    user = open_report("shapes", size)
    for title in ("rotation alone", "1-D", "5-D", "overlapping", "segments"):
        user.open_track(title)
        for figure in ("speed", "path", "counts"):
            assert user.page.locator(f"#{figure} svg text").evaluate_all(COLLIDING) == [], (title, figure)


def test_a_rotation_alone_is_drawn_as_its_turns_against_time(open_report):
    user = open_report("shapes", track="rotation alone")
    ends = user.page.locator("#path").evaluate(
        "chart => chart.data.filter(t => t.name?.startsWith('fitted about')).map(t => [t.x.at(-1), t.y.at(-1)])"
    )
    fit = awkward_fits()["rotation alone"]
    time = np.linspace(-1, 1, 2001)
    turns = np.degrees(np.trapezoid(fit.angular_velocity(time), time, axis=0))
    assert_allclose(ends, np.column_stack([np.ones(3), turns]), atol=0.1)


def test_the_vertical_and_the_coordinates_can_be_chosen(open_report):
    user = open_report("shapes", track="5-D")
    user.page.get_by_role("combobox", name="Coordinate 1").select_option("4")
    expect(user.page.locator("#path")).to_contain_text("4 (m)")
    user.open_track("overlapping")
    before = [user.shapes(figure) for figure in ("path", "replay")]
    user.page.get_by_role("combobox", name="Vertical axis").select_option("z up")
    assert all(user.shapes(figure) != old for figure, old in zip(("path", "replay"), before, strict=True))
