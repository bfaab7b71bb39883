import hashlib
import shutil
from pathlib import Path

import numpy as np
import pytest
from gltf_player import channels, cubic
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


def test_pins_stretches_and_tolerances_are_the_librarys_and_on_the_recordings_clock():
    pin = "hand:0.8 position=0.4,1.6,0 rotation=1,0,0,0 within=0.1,inf"
    sparse = ["--tolerance=0.002", "--rotation-tolerance=0.01", "--unit=m", "--frame=unity"]
    export("--out", "a.glb", "--stretch", "0 0.125 3", "--stretch", "1,2,0.5", "--pin", pin, *sparse)

    head, hand = (jaxjerk.Motion.of(jaxjerk.load(f"{name}.json")) for name in ("head", "hand"))
    hand = hand.pin(0.8, position=[0.4, 1.6, 0], rotation=[1, 0, 0, 0], within=(0.1, np.inf))
    motions = [motion.stretch(0, 0.125, 3).stretch(1.25, 2.25, 0.5) for motion in (head, hand)]
    jaxjerk.export(motions, "b.glb", tolerance=0.002, rotation_tolerance=0.01, unit="m", frame="unity")
    assert Path("a.glb").read_bytes() == Path("b.glb").read_bytes()


def test_a_recording_exports_with_its_own_axes_and_is_never_replaced():
    Path("pen.csv").write_text(before := "ms,pen_x,pen_z\n0,0,0\n1000,10,30\n2000,10,50\n")
    reading = ["pen.csv", "--time-column=ms", "--time-unit=ms", "--unit=cm", "--frame=unity"]
    assert "2 tracks, and 1 recorded track." in export(*reading, "--out", "a.glb", "--tolerance=0.001")
    found = cubic(*channels(Path("a.glb"))["pen", "translation"], np.array([0.5, 2]))
    np.testing.assert_allclose(found, [[-0.05, 0, 0.15], [-0.1, 0, 0.5]], atol=0.001)
    with pytest.raises(jaxjerk.JaxJerkError, match="would overwrite the input"):
        export(*reading, "--out", "pen.csv", "--overwrite")
    assert Path("pen.csv").read_text() == before


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--pin", "hand:1"], "a pin is a time and a pose"),
        (["--pin", "hand:soon position=1,2,3"], "time must be a number"),
        (["--pin", "hand:1 scale=2"], "'scale=2' is not one of position="),
        (["--pin", "hand:1 position=1,2,3 within=2"], "--pin .*: within must be a start and a later end"),
        (["--stretch", "1 2"], "a start, an end and a factor"),
        (["--stretch", "1 2 0"], "--stretch '1 2 0': factor must be"),
        (["--stretch", "10 20 2"], "no track has any motion"),
        (["a.csv", "--stretch", "1 2 2"], "a.csv is not a result"),
        (["--track", "hand"], "apply only to recordings"),
    ],
)
def test_a_bad_pin_or_stretch_is_refused(flags, message):
    with pytest.raises(jaxjerk.JaxJerkError, match=message):
        export("--out", "goals.json", *flags)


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
def test_an_export_of_the_first_release_is_replaced_on_request_and_from_then_on(name):
    shutil.copy(DATA / "written-by-0.1" / name, name)
    with pytest.raises(jaxjerk.JaxJerkError, match="--overwrite"):
        export("--out", name, "--unit=m", "--frame=unity")
    export("--out", name, "--unit=m", "--frame=unity", "--overwrite")
    export("--out", name, "--unit=cm", "--frame=unity")
    assert b"head" in Path(name).read_bytes()


def test_a_noiseless_simulation_in_the_form_of_an_export_is_kept():
    jaxjerk.export(made_fit(name="truth"), "simulation.csv", rate=50)
    before = Path("simulation.csv").read_bytes()
    with pytest.raises(jaxjerk.JaxJerkError, match="not a table that jaxjerk export wrote"):
        export("--out", "simulation.csv", "--rate=50")
    assert Path("simulation.csv").read_bytes() == before


def test_a_recording_that_has_moved_is_kept_though_it_looks_like_an_export():
    before = Path(shutil.copy(DATA / "written-by-0.1/poses.csv", "moved.csv")).read_bytes()
    made_fit(source={"path": "gone.csv", "sha256": hashlib.sha256(before).hexdigest()}).save("hand.json")
    with pytest.raises(jaxjerk.JaxJerkError, match=r"moved\.csv holds the recording that was fitted"):
        export("--out", "moved.csv", "--rate=50", "--overwrite")
    assert Path("moved.csv").read_bytes() == before


def test_the_command_makes_missing_folders_and_the_library_replaces_what_it_is_told_to():
    export("--out", "a/b/goals.json")
    Path("a/goals.json").write_text("a placeholder")
    jaxjerk.export(made_fit(), "a/goals.json")
    assert "jaxjerk-goals" in Path("a/goals.json").read_text()
    assert {path.name for path in Path("a").iterdir()} == {"b", "goals.json"}
