import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import TIME, positions
from typer.testing import CliRunner

import jaxjerk
from jaxjerk.cli import app
from jaxjerk.experiments.simulate import Scenario, f1_score, simulate
from jaxjerk.experiments.sweep import study

ROOT = Path(__file__).parents[2]
SWEEP = """
out = "out"
seed = 3
simulation = { recordings = 4, noise = 0.004 }
sweep.options.duration_prior = [3, 4]
figure.show = ["f1"]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_figure(monkeypatch):
    monkeypatch.setattr(study, "save_summary", lambda *_: None)  # it takes longer than these fits


def command(*arguments, status=0):
    result = CliRunner().invoke(app, ["run", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def run(text, *arguments, status=0):
    Path("config.toml").write_text(text)
    return command("config.toml", *arguments, status=status)


def tables(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.csv") if path.name != "timing.csv"}


@pytest.mark.slow
def test_a_sweep_scores_the_same_recordings_at_each_point_and_repeats_exactly():
    run(SWEEP)
    rng, summary = np.random.default_rng(3), pd.read_csv("out/summary.csv")
    recordings, truths = zip(*(simulate(Scenario(noise=0.004), rng) for _ in range(4)), strict=True)
    for prior, score in zip(summary["options.duration_prior"], summary.f1, strict=True):
        fits = jaxjerk.decompose_many(recordings, duration_prior=prior)
        assert score == pytest.approx(f1_score(truths, [(fit.onset, fit.duration) for fit in fits]))
    assert pd.read_csv("out/recordings.csv").true_submovements.tolist() == 2 * [len(truth.onset) for truth in truths]
    assert pd.read_csv("out/timing.csv").seconds.gt(0).tolist() == [True, True]

    assert "done before" not in command("out/resolved.toml", "--out", "again")
    assert tables("again") == tables("out")
    assert Path("again/summary.png").read_bytes() == Path("out/summary.png").read_bytes()


@pytest.mark.usefixtures("no_figure")
@pytest.mark.slow
def test_an_interrupted_run_resumes_and_a_changed_point_is_fitted_again(monkeypatch):
    fit_simulation = study.fit_simulation

    def until_the_second_point(simulation, options, *rest):
        if options.duration_prior == 4:
            raise KeyboardInterrupt
        return fit_simulation(simulation, options, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(study, "fit_simulation", until_the_second_point)
        run(SWEEP, status=130)
    assert not tables("out")
    assert ["done before" in line for line in run(SWEEP).splitlines()[:2]] == [True, False]
    run(SWEEP, "--out", "unbroken")
    assert tables("out") == tables("unbroken")

    next(Path("out/.jaxjerk").rglob("*.gz")).write_bytes(b"damaged")
    assert run(SWEEP).count("done before") == 1
    assert run(SWEEP.replace("[3, 4]", "[4, 5]")).count("done before") == 1
    assert "done before" not in run(SWEEP.replace("seed = 3", "seed = 4"))


@pytest.mark.usefixtures("no_figure")
def test_a_bad_file_is_reported_the_rest_finish_and_a_changed_one_is_fitted_again():
    config = 'out = "out"\nfiles = { paths = "data/**/*.csv", unit = "m" }\noptions.tolerance = 0.01'
    Path("data/day 2").mkdir(parents=True)
    shutil.copy(ROOT / "examples/trials/slow.csv", "data/=a.csv")
    shutil.copy(ROOT / "examples/trials/usual.csv", "data/day 2/b.csv")
    Path("data/[red].csv").write_text("no samples")
    Path("data/short.csv").write_text("time,x\n0,0\n0.01,1\n")
    output = run(config, status=1)
    assert "[red].csv" in output
    assert "short.csv, short: too few samples" in output
    assert pd.read_csv("out/errors.csv").file.tolist() == ["[red].csv", "short.csv"]
    before = pd.read_csv("out/recordings.csv")
    assert before.file.tolist() == ["'=a.csv", "day 2/b.csv"]
    assert pd.read_csv("out/summary.csv").loc[0, ["recordings", "failed", "met_tolerance"]].tolist() == [2, 2, 1]

    for name in ("[red].csv", "short.csv"):
        Path("data", name).unlink()
    assert "done before" in run(config)
    assert not Path("out/errors.csv").exists()
    shutil.copy("data/day 2/b.csv", "data/=a.csv")
    run(config)
    assert pd.read_csv("out/recordings.csv").rms.tolist() == [before.rms[1]] * 2


def test_the_folder_config_runs_as_it_is():
    command(ROOT / "configs/folder.toml", "--out", "out")
    by_pace = pd.read_csv("out/submovements.csv").groupby("file").duration.median().sort_values()
    assert by_pace.index.tolist() == ["quick.csv", "usual.csv", "slow.csv"]
    assert Path("out/summary.png").exists()


def test_a_check_does_no_work():
    assert "can run" in run(SWEEP, "--check")
    assert not Path("out").exists()
    Path("out/notes").mkdir(parents=True)
    with pytest.raises(jaxjerk.JaxJerkError, match=r"no run wrote.*--overwrite"):
        run(SWEEP, "--check")
    assert "can run" in run(SWEEP, "--check", "--overwrite")


def test_each_swept_seed_gives_the_run_of_that_seed(no_figure):
    run(SWEEP)
    alone = pd.read_csv("out/summary.csv")
    assert run(SWEEP.replace("seed = 3", "sweep.seed = [3, 5]")).count("done before") == 2
    summary, pooled = pd.read_csv("out/summary.csv"), pd.read_csv("out/over_seeds.csv")
    pd.testing.assert_frame_equal(summary[summary.seed == 3].drop(columns="seed"), alone)
    assert summary.rms[summary.seed == 5].tolist() != alone.rms.tolist()
    expected = summary.groupby("options.duration_prior").rms.agg(["size", "mean", "std"])
    np.testing.assert_allclose(pooled[["seeds", "rms", "rms_sd"]], expected)
    assert pd.read_csv("out/recordings.csv").seed.tolist() == [3] * 8 + [5] * 8


def test_seeds_do_not_multiply_the_movements_of_a_comparison(no_figure):
    for name, sign in (("a", 1), ("b", -2)):
        np.savetxt(
            f"{name}.csv", np.column_stack([TIME, sign * positions()]), delimiter=",", header="t,x,y,z", comments=""
        )
    text = """
        out = "out"
        files = { paths = "?.csv", name_pattern = "{condition}.csv" }
        compare = { within = "none", measures = ["peak_speed"] }
    """
    run(text)
    once = tables("out")
    assert "every seed gives the same" in run(text + "sweep.seed = [1, 2]")
    assert pd.read_csv("out/summary.csv").seed.tolist() == [1, 2]
    for name in ("conditions.csv", "mean_profiles.csv"):
        assert tables("out")[name] == once[name]
