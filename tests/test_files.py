import os
import sys
from pathlib import Path

import pytest
from projects import fail_at

from jaxjerk import JaxJerkError
from jaxjerk.files import write_atomically, write_together
from jaxjerk.paths import reached_from, seen_from

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes, and links need a privilege")
OLD, NEW = {"a": b"old", "b": b"old", "surplus": b"old"}, {"a": b"new", "b": b"new", "c": b"new"}


@pytest.fixture(autouse=True)
def old_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in OLD.items():
        Path(name).write_bytes(content)


def contents(pattern="*"):
    return {path.name: path.read_bytes() for path in Path().glob(pattern)}


def write_new():
    write_together({Path(name): content for name, content in NEW.items()}, [Path("surplus")])


@pytest.mark.parametrize("call", range(6))
def test_an_interruption_at_any_move_leaves_all_files_as_they_were(call, monkeypatch):
    fail_at(monkeypatch, "replace", call, KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        write_new()
    assert contents() == OLD


def test_old_and_new_files_never_stand_side_by_side(monkeypatch):
    moments, replace = [], Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (replace(*paths), moments.append(contents("[!.]*"))))
    write_new()
    assert [len(set(moment.values())) for moment in moments] == [1, 1, 0, 1, 1, 1]
    assert contents() == NEW


def test_a_folder_in_the_way_stops_the_write():
    Path("c").mkdir()
    with pytest.raises(JaxJerkError, match="cannot write c: it is a folder"):
        write_new()
    assert contents("[!c]*") == OLD


@posix
def test_a_link_to_no_file_yet_is_written_through_and_a_new_file_has_the_usual_mode():
    Path("link").symlink_to("target")
    write_atomically("link", b"new")
    assert (Path("link").is_symlink(), Path("target").read_bytes()) == (True, b"new")
    assert Path("target").stat().st_mode == Path("a").stat().st_mode


@posix
@pytest.mark.parametrize(
    ("folder", "file", "way"),
    [
        ("home/ann/study/out", "home/ann/study/data/a.csv", "../data/a.csv"),
        ("home/ann/out", "home/ann/study/../a.csv", "../a.csv"),
        ("scratch/out", "home/ann/study/a.csv", "~/study/a.csv"),
        ("home/ann/study/out", "home/ann/study/linked/a.csv", "../linked/a.csv"),
        ("home/ann/study/linked", "home/ann/study/a.csv", "~/study/a.csv"),
    ],
)
def test_the_way_to_a_file_names_no_home_and_leads_back(folder, file, way, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home/ann"))
    for made in ("home/ann/study", "scratch/out"):
        Path(made).mkdir(parents=True)
    Path("home/ann/study/linked").symlink_to(tmp_path / "scratch/out")
    assert seen_from(Path(folder), Path(file)) == way
    assert reached_from(Path(folder), way) == os.path.normpath(tmp_path / file)


@pytest.mark.parametrize("path", ["/data/a.csv", r"C:\data\a.csv"])
def test_an_absolute_path_of_any_system_is_kept(path):
    assert reached_from(Path("out"), path) == path
