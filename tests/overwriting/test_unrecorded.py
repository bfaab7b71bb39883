"""jaxjerk 0.1 wrote the files in tests/data/written-by-0.1. The report's scripts and style were then emptied."""

import io
import json
import shutil
from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image
from support import DATA, TIME, positions

from jaxjerk import load
from jaxjerk.io import export
from jaxjerk.overwriting.unrecorded import commands

from_export = partial(commands.from_export, nameless_track=False)
EXPORTS = ["goals.json", "goals.csv", "poses.csv", "sparse.csv", "poses.tum", "poses.gltf", "poses.glb"]
FORMS = {
    commands.from_fit: {"fit/a.hand.json", "fit/submovements.csv", "fit/tracks.csv", "plot.png"},
    from_export: set(EXPORTS),
    commands.from_smooth: {"smooth.csv", "plot.png", "film.gif"},
    commands.from_fuse: {"smooth.csv", "plot.png"},
    commands.from_report: {"report.html"},
}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(DATA / "written-by-0.1", tmp_path / "copy")


def is_recognised(path):
    return any(form(path) for form in FORMS)


def test_each_command_recognises_its_own_files_and_no_others(folder):
    for form, names in FORMS.items():
        assert {path.relative_to(folder).as_posix() for path in folder.rglob("*.*") if form(path)} == names


def test_the_tables_are_recognised_when_the_columns_have_changed_or_the_results_are_gone(folder, monkeypatch):
    labels = export._labels
    monkeypatch.setattr(export, "_labels", lambda fit: labels(fit) | {"new": 1})
    assert is_recognised(folder / "fit/tracks.csv")
    (folder / "fit/a.hand.json").unlink()
    assert is_recognised(folder / "fit/tracks.csv")
    assert is_recognised(folder / "fit/submovements.csv")


def test_a_result_that_the_library_saved_is_recognised(folder):
    load(folder / "fit/a.hand.json").save(folder / "saved.json")
    assert commands.from_fit(folder / "saved.json")


def with_column(content):
    header, *rows = content.splitlines()
    return b"\n".join([header + b",note", *(row + b",1.5" for row in rows), b""])


def with_key(content):
    return json.dumps(json.loads(content) | {"note": "mine"}, indent=1).encode() + b"\n"


def without_a_row(content):
    lines = content.splitlines(keepends=True)
    return b"".join(lines[:2] + lines[3:])


def painted(content):
    with Image.open(io.BytesIO(content)) as picture:
        picture.putpixel((0, 0), (255, 0, 0))
        picture.save(again := io.BytesIO(), "PNG")
    return again.getvalue()


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        *((name, with_column) for name in ("fit/submovements.csv", "fit/tracks.csv", "goals.csv", "smooth.csv")),
        *((name, without_a_row) for name in ("fit/submovements.csv", "poses.csv", "poses.tum")),
        *((name, with_key) for name in ("fit/a.hand.json", "goals.json", "poses.gltf")),
        *((name, lambda content: content[:-9]) for name in ("goals.json", "poses.glb", "report.html")),
        ("fit/submovements.csv", lambda content: content.replace(b"False", b"True", 1)),
        ("fit/tracks.csv", lambda content: content.replace(b",1.99,", b",1.98,")),
        ("poses.csv", with_column),
        ("poses.csv", lambda content: content.replace(b"\n", b"\r\n")),
        ("report.html", lambda content: content.replace(b"<main>", b"<main><p>A note</p>")),
        ("plot.png", painted),
    ],
)
def test_an_edited_file_is_not_recognised(folder, name, edit):
    (folder / name).write_bytes(edit((folder / name).read_bytes()))
    assert not is_recognised(folder / name)


@pytest.mark.parametrize("prefix", ["hand_", ""])
def test_a_recording_with_the_same_header_differs_by_noise_rounding_or_uneven_times(tmp_path, prefix):
    def passes(time, position):
        columns = ["time (s)", *(f"{prefix}pos_{axis} (m)" for axis in "xyz")]
        table = pd.DataFrame(np.column_stack([time, position]), columns=columns)
        table.to_csv(tmp_path / "raw.csv", index=False, lineterminator="\n")
        return is_recognised(tmp_path / "raw.csv")

    curve = positions(deviation=0)
    assert passes(TIME, curve)
    assert not passes(TIME, positions())
    assert not passes(TIME, curve.round(6))
    assert not passes(TIME + 1e-3 * np.sin(50 * TIME), curve)


def test_the_users_own_figure_of_the_same_size_is_not_recognised(tmp_path):
    Figure((14, 0.1)).savefig(tmp_path / "fused.png", dpi=100)
    assert not is_recognised(tmp_path / "fused.png")


@pytest.mark.parametrize("content", [b"\xff\x00", b"[]", b"null", b"[" * 10**5, b"time (s)\n", b'"', b"file,track"])
def test_no_content_is_an_error(tmp_path, content):
    for suffix in ("json", "csv", "tum", "gltf", "glb", "png", "gif", "html"):
        (path := tmp_path / f"tracks.{suffix}").write_bytes(content)
        assert not is_recognised(path)
