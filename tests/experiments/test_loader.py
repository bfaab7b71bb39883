from pathlib import Path

import pytest

from jaxjerk import JaxJerkError
from jaxjerk.experiments.config import resolved
from jaxjerk.experiments.loader import load_config
from jaxjerk.experiments.problems import ConfigError

SHIPPED = sorted((Path(__file__).parents[2] / "configs").glob("*.toml"))


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "config.toml").write_bytes(f'out = "out"\n{text}'.encode(encoding))
        return load_config(tmp_path / "config.toml")

    return load


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_a_shipped_config_is_sound_and_its_resolved_text_means_the_same(path, tmp_path):
    config = load_config(path, tmp_path / "out")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/resolved.toml").write_text(resolved(config), "utf-8")
    again = load_config(tmp_path / "out/resolved.toml", tmp_path / "again")
    assert (again.study, again.seed, again.settings) == (config.study, config.seed, config.settings)


def test_every_problem_is_reported_at_once_with_its_keys(load):
    text = """
        seed = -1
        window = 3
        simulation = { nosie = 1, noise = -1, rate = "100", rotation = 1, most = 40 }
        options = { count = 3, tolerance = 0.1, skew = 4, spacing = nan, profile = "beta" }
        sweep = { options.window = [0, 2], options.windw = [1], simulation.cut = 0.3 }
        cases = { turning.options.rotation_tolerance = 1, twice.options.window = 2, bare = 3 }
        figure.show = ["F1"]
    """
    with pytest.raises(ConfigError) as caught:
        load(text)
    messages = {" ".join(keys): message for keys, message in caught.value.problems}
    expected = {
        "seed": "zero or more",
        "window": "try options.window",
        "simulation.nosie": "try noise",
        "simulation.noise": "not -1",
        "simulation.rate": "number",
        "simulation.rotation": "boolean",
        "simulation.most": "never fit",
        "options.count options.tolerance": "only one",
        "options.skew": "not 4",
        "options.spacing": "finite",
        "options.profile": "unknown key",
        "sweep.options.window": "not 0",
        "sweep.options.windw": "try options.window",
        "sweep.simulation.cut": "list",
        "cases.twice.options.window": "also in the sweep",
        "cases.bare": "table",
        "simulation options": "case = turning",
        "figure.show": "try f1",
    }
    assert messages.keys() == expected.keys()
    assert [key for key, part in expected.items() if part not in messages[key]] == []


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "files and simulation: one of"),
        ('study = "none"', "study: must be one of decomposition"),
        ("[simulation]\nseed = 1", "simulation.seed: belongs at the top"),
        ("seed = [1, 2]\nsimulation = {}", r"seed: .* belongs under \[sweep\]"),
        ("simulation = {}\nsweep.seed = [1, -1]", "sweep.seed: .* not -1"),
        ("simulation = {}\nsweep.seed = [1.5, true, 'none']", r"(?s)not 1.5.*not True.*not 'none'"),
        ("simulation = {}\nsweep.seed = [1]\ncases.a.seed = 2", "cases.a.seed: is also in the sweep"),
        ("[files]", "files.paths: must name"),
        ('files.paths = ["*.c3d", "gone.csv"]', r"(?s)matches '\*.c3d'.*matches 'gone.csv'"),
        ('files.paths = "."', r"write \./\*"),
        ('files.paths = "C:\\Users"', "single quotes"),
        ('files.paths = "*.toml"\nfigure.show = ["f1"]', "needs a simulation"),
        ('files.paths = "*.toml"\nsweep.files.channels = ["all"]', "sweep.files.channels: channels must"),
        ("simulation = {}\noptions.count = 2\nsweep.options.tolerance = [1]", "options.count and sweep.options.tol"),
        ("simulation = {}\nsweep.options.window = [2, 2.0]", "twice"),
        ("simulation.seconds = 15\noptions.count = 2", "count is fitted in one window"),
        ("simulation.seconds = 4\nsimulation.rate = 2", "too far"),
        ("simulation = { recordings = 100_000, seconds = 3600 }", "samples in all are past the limit"),
        (f"simulation = {{}}\n[sweep.options]\nridge = {[*range(99)]}\nmargin = {[*range(99)]}", "9,801 points"),
    ],
    ids=lambda value: value[:30],
)
def test_a_problem_is_named(load, text, complaint):
    with pytest.raises(JaxJerkError, match=complaint):
        load(text)


def test_points_are_every_case_with_every_combination(load):
    text = """
        simulation.most = "none"
        options.tolerance = 0.5
        sweep = { options.tolerance = ["none", 0.1], "simulation.dims" = [1, 2] }
        cases = { plain = {}, long.simulation.seconds = 4 }
    """
    points = load(text).settings.points
    assert [(point.data.seconds, point.options.tolerance, point.data.dims, point.data.most) for point in points] == [
        (seconds, tolerance, dims, None) for seconds in (2, 4) for tolerance in (None, 0.1) for dims in (1, 2)
    ]
    assert points[-1].labels == {"options.tolerance": 0.1, "simulation.dims": 2, "case": "long"}


def test_a_config_may_come_from_windows(load):
    assert load('simulation = {}\r\nfigure.title = "é"\r\n', "utf-8-sig").settings.figure.title == "é"
    with pytest.raises(JaxJerkError, match="not UTF-8"):
        load("simulation = {}", "utf-16")


def test_patterns_start_at_the_config_and_find_each_file_once_and_no_result(tmp_path):
    folder = tmp_path / "study [1]"
    for name in ("b.csv", "a[1].csv", "deep/c.csv", "out/summary.csv", "out/.jaxjerk/lock"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    (folder / "config.toml").write_text('out = "out"\nfiles.paths = ["a[1].csv", "**/*.csv"]')
    paths = load_config(folder / "config.toml").settings.files.paths
    assert paths == (folder / "a[1].csv", folder / "b.csv", folder / "deep/c.csv")
