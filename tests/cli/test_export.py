import hashlib
import shutil
from pathlib import Path

import pytest
from made_fits import made_fit
from support import DATA
from typer.testing import CliRunner

import jaxjerk
from jaxjerk.cli import app


def export(*arguments):
    result = CliRunner().invoke(app, ["export", "head.json", "hand.json", *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("head", "hand"):
        made_fit(name=name, unit=None, frame=None, source={"path": str(Path("a.csv").resolve())}).save(f"{name}.json")


def test_the_command_does_what_the_library_does():
    edits = ["hand:0 drop", "hand:1 onset=0.1 duration=0.3 scale=2", "head:1 position=1,2,3 rotation=0,1,0,0"]
    labels = ["--unity", "--unit", "cm", "--frame", "right-handed, z up"]
    output = export("--out", "goals.json", *labels, "--keep-goals", *(f"--edit={edit}" for edit in edits))
    assert output == "Wrote goals.json: 5 submovements of 2 tracks.\n"

    head, hand = (jaxjerk.Motion.of(jaxjerk.load(f"{name}.json")) for name in ("head", "hand"))
    head = head.aim(1, position=[1, 2, 3], rotation=[0, 1, 0, 0], keep_goals=True)
    hand = hand.drop(0, keep_goals=True).retime(1, onset=0.1, duration=0.3).scale(1, 2, keep_goals=True)
    jaxjerk.export([head, hand], "library.json", unity=True, unit="cm", frame="right-handed, z up")
    assert Path("goals.json").read_text() == Path("library.json").read_text()


def test_an_export_replaces_an_earlier_one():
    for flags in ([], ["--rate=10"], []):
        export("--out", "motion.csv", *flags)
        assert Path("motion.csv").read_text().startswith("time" if flags else "track")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("1 drop", "just one of the tracks 'head', 'hand'"),
        ("foot:1 drop", "just one of the tracks"),
        ("hand:1", "number and its changes"),
        ("hand:1 speed=2", "'speed=2' is not drop"),
        ("hand:1 scale=1,5", "scale must be a number"),
        ("hand:7 drop", "--edit 'hand:7 drop': .* no submovement 7"),
    ],
)
def test_a_bad_edit_is_refused(edit, message):
    with pytest.raises(jaxjerk.JaxJerkError, match=message):
        export("--out", "goals.json", "--edit", edit)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hand.json", "would overwrite the input"),
        ("a.csv", "recording that was fitted"),
        ("b.csv", "not a table that jaxjerk export wrote"),
    ],
)
def test_neither_a_result_nor_its_recording_is_replaced(name, message):
    for recording in ("a.csv", "b.csv"):
        Path(recording).write_text("samples")
    before = Path(name).read_bytes()
    with pytest.raises(jaxjerk.JaxJerkError, match=message):
        export("--out", name)
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize("name", ["raw.csv", "notes.json", "truth.tum", "avatar.glb", "avatar.gltf"])
def test_a_file_of_the_users_is_replaced_only_on_request(name):
    content = {"csv": "time (s),x\n0,1\n", "tum": "# timestamp tx ty tz qx qy qz qw\n0 0 0 0 0 0 0 1\n"}
    Path(name).write_text(before := content.get(name[-3:], "{}"))
    command = ["export", "hand.json", "--out", name, "--unit=m", "--frame=unity", *["--rate=50"] * (name == "raw.csv")]
    assert "--overwrite" in str(CliRunner().invoke(app, command).exception)
    assert Path(name).read_text() == before
    assert CliRunner().invoke(app, [*command, "--overwrite"]).exit_code == 0
    assert Path(name).read_bytes() != before.encode()


@pytest.mark.parametrize("name", ["goals.json", "goals.csv", "poses.csv", "poses.glb"])
def test_an_export_of_the_first_release_is_replaced(name):
    shutil.copy(DATA / "written-by-0.1" / name, name)
    export("--out", name, "--unit=m", "--frame=unity")
    assert b"head" in Path(name).read_bytes()


def test_a_recording_that_has_moved_is_kept_though_it_looks_like_an_export():
    before = Path(shutil.copy(DATA / "written-by-0.1/poses.csv", "moved.csv")).read_bytes()
    made_fit(source={"path": "gone.csv", "sha256": hashlib.sha256(before).hexdigest()}).save("hand.json")
    with pytest.raises(jaxjerk.JaxJerkError, match=r"moved\.csv holds the recording that was fitted"):
        export("--out", "moved.csv", "--rate=50")
    assert Path("moved.csv").read_bytes() == before


def test_the_command_makes_missing_folders_and_the_library_replaces_what_it_is_told_to():
    export("--out", "a/b/goals.json")
    Path("a/goals.json").write_text("a placeholder")
    jaxjerk.export(made_fit(), "a/goals.json")
    assert "jaxjerk-goals" in Path("a/goals.json").read_text()
    assert {path.name for path in Path("a").iterdir()} == {"b", "goals.json"}
