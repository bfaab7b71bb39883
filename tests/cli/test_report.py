import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import TIME, noise, positions, progress, rotations
from typer.testing import CliRunner

import jaxjerk
from jaxjerk.cli import app


def run(*arguments, status=0):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def report(*arguments, status=0):
    return run("report", *arguments, "--out", "report.html", status=status)


def entries():
    found = re.search('id="entries">(.*?)</script>', Path("report.html").read_text("utf-8"))[1]
    return json.loads(found)


def titles():
    return [entry["title"] for entry in entries()]


@pytest.fixture(autouse=True)
def fitted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, path in (("a", positions()), ("b", -positions())):
        np.savetxt(f"{name}.csv", np.column_stack([TIME, path]), delimiter=",")
    run("fit", "a.csv", "b.csv", "--columns", "time,x,y,z", "--out", "out", "--no-plot")


def test_a_folder_and_files_give_each_track_once():
    run("export", "out", "--out", "out/goals.json")
    assert "2 tracks" in report("out/b.json", "out")
    assert titles() == ["b.csv, b", "a.csv, a"]

    with Path("report.html").open("a") as page:
        page.write("<p>A note</p>")
    with pytest.raises(jaxjerk.JaxJerkError, match=r"report\.html has changed.*--overwrite"):
        report("out/b.json")
    assert "1 track" in report("out/b.json", "--overwrite")


@pytest.mark.parametrize(("flags", "movements"), [((), 1), (("--correction-wait", "0", "--rest", "0.05"), 2)])
def test_labels_and_movements_are_those_of_the_tables(flags, movements):
    shared = ("--correction-size", "1", *flags)
    run(
        "fit",
        "a.csv",
        "--columns",
        "time,x,y,z",
        "--name-pattern",
        "{subject}.csv",
        "--out",
        "one",
        "--no-plot",
        *shared,
    )
    report("one", *shared)
    (entry,) = entries()
    assert entry["labels"] == [["subject", "a"]]
    assert entry["measures"]["movements"] == pd.read_csv("one/tracks.csv").movements[0] == movements


def test_a_moved_source_is_named_and_then_found_by_its_content():
    for folder, file in (("1", "b.csv"), ("2", "a.csv")):
        Path("data", folder).mkdir(parents=True)
        shutil.copy(file, f"data/{folder}/a.csv")
    Path("a.csv").unlink()
    assert re.search(r"a\.json: .*a\.csv is gone: .* --source", report("out", status=1))
    assert titles() == ["b.csv, b"]
    assert "holds no copy" in report("out", "--source", "out", status=1)
    assert "2 tracks" in report("out", "--source", "data")


def test_a_project_that_has_moved_as_a_whole_finds_its_recordings():
    Path("elsewhere/project").mkdir(parents=True)
    for name in ("a.csv", "b.csv", "out"):
        shutil.move(name, "elsewhere/project")
    assert "2 tracks" in report("elsewhere/project/out")


def test_a_recording_is_never_replaced_by_its_report():
    Path("report.html").hardlink_to("a.csv")
    with pytest.raises(jaxjerk.JaxJerkError, match="would overwrite the input"):
        report("out", "--overwrite")


def test_a_renamed_source_renames_its_track_and_is_still_found():
    Path("a.csv").rename("first.csv")
    assert "2 tracks" in report("out", "--source", "first.csv")


def test_a_changed_source_is_refused_until_the_original_is_given():
    shutil.copy("a.csv", "backup.csv")
    shutil.copy("b.csv", "a.csv")
    assert "a.csv has changed since the fit" in report("out/a.json", status=1)
    assert not Path("report.html").exists()
    assert "1 track" in report("out/a.json", "--source", "backup.csv")


def test_one_channel_of_a_trial_is_read_again_beside_a_track_that_cannot_be():
    columns = [f"hand_{name}" for name in ("x", "y", "z", "qw", "qx", "qy", "qz")]
    table = pd.DataFrame(np.hstack([positions(), rotations()]), columns=columns)
    table.assign(time=TIME, trial="left/1", head_roll=1, head_pitch=2, head_yaw=3).to_csv("c.csv", index=False)
    run("inspect", "c.csv", status=1)
    run("fit", "c.csv", "--track", "hand", "--channels", "position", "--out", "one", "--no-plot")
    report("one")
    assert titles() == ["c.csv, hand/left/1"]


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        (None, "jaxjerk.save_report(fit, recording"),
        ({"path": "../a.csv", "sha256": "0"}, "saved from Python"),
        ({"path": 1}, "damaged"),
        ([], "damaged"),
    ],
)
def test_a_result_that_names_no_source_says_so(source, advice):
    Path("out/a.json").write_text(json.dumps(json.loads(Path("out/a.json").read_text()) | {"source": source}))
    assert advice in report("out", status=1)


def test_wrong_paths_are_refused_before_any_work():
    Path("empty").mkdir()
    with pytest.raises(jaxjerk.JaxJerkError, match="empty holds no JSON"):
        report("empty")
    with pytest.raises(jaxjerk.JaxJerkError, match="no file or folder nowhere"):
        report("out", "--source", "nowhere")
    with pytest.raises(jaxjerk.JaxJerkError, match=r"must end in \.html"):
        run("report", "out", "--out", "a.csv")
    assert "a.csv is damaged, or is not JSON" in report("a.csv", status=1)


def test_a_target_that_is_a_track_decides_the_roles():
    path = progress(TIME, np.array([0.2, 0.75]), np.array([0.5, 0.5])) @ [[0.2, 0, 0], [-0.2, 0, 0]]
    columns = np.column_stack([TIME, path + noise((200, 3), 5e-4), np.outer(1 + TIME / 100, [0.2, 0, 0])])
    header = "time,hand_x,hand_y,hand_z,goal_x,goal_y,goal_z"
    np.savetxt("c.csv", columns, delimiter=",", header=header, comments="")
    run("fit", "c.csv", "--target", "goal", "--start", "0.02", "--out", "aimed", "--no-plot")
    assert pd.read_csv("aimed/submovements.csv").role.tolist() == ["primary", "primary"]
    report("aimed")
    assert [entries()[0]["measures"][name] for name in ("movements", "corrections")] == [2, 0]

    tracks, fit = jaxjerk.read("c.csv", start=0.02), jaxjerk.load("aimed/c.hand.json")
    for target, corrections in ((None, 1), (tracks["goal"], 0)):
        jaxjerk.save_report(fit, tracks["hand"], "report.html", target=target)
        assert entries()[0]["measures"]["corrections"] == corrections
        (legend,) = jaxjerk.report.figure.plot_for_print(fit, tracks["hand"], target=target).legends
        assert sum("correct" in text.get_text() for text in legend.texts) == corrections
