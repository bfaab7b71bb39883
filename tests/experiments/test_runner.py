import errno
import hashlib
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from jaxjerk import JaxJerkError
from jaxjerk.experiments.folder import drafting
from jaxjerk.experiments.loader import load_config
from jaxjerk.experiments.problems import ConfigError
from jaxjerk.experiments.runner import run_config
from jaxjerk.experiments.studies import STUDIES


@dataclass(frozen=True, kw_only=True)
class Copying:
    source: Path
    names: tuple[str, ...] = ("copy.txt",)
    times: int = 1
    interrupted: bool = False

    def __post_init__(self):
        if self.times < 1:
            raise JaxJerkError("times must be positive")


def copy(settings: Copying, seed, out):
    for name in settings.names:
        (out / name).write_text(f"{settings.source.read_text() * settings.times} {seed}")
    if settings.interrupted:
        raise KeyboardInterrupt


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(STUDIES, "copying", copy)
    Path("source.txt").write_text("text")


def run(text='source = "source.txt"', overwrite=False):
    Path("config.toml").write_text(f'study = "copying"\nout = "out"\nseed = 7\n{text}')
    return [path.name for path in run_config(load_config("config.toml"), overwrite=overwrite)]


def contents():
    return {path.name: path.read_bytes() for path in Path("out").glob("[!.]*")}


def test_a_registered_study_is_recorded_and_can_be_repeated():
    assert run() == ["copy.txt", "resolved.toml", "run.json"]
    record = json.loads(contents()["run.json"])
    assert record["inputs"] == {"../source.txt": hashlib.sha256(b"text").hexdigest()}
    assert {"jaxjerk", "jax", "python"} <= record["versions"].keys()
    assert record["devices"]
    run_config(load_config("out/resolved.toml", Path("again")))
    assert Path("again/copy.txt").read_bytes() == contents()["copy.txt"] == b"text 7"


def test_a_registered_study_has_its_problems_reported():
    with pytest.raises(ConfigError) as caught:
        run('source = "gone.txt"\ntimes = 0\nnames = 3\ntime = 1')
    assert {keys for keys, _ in caught.value.problems} == {("source",), ("times",), ("names",), ("time",)}
    with pytest.raises(ConfigError, match="source: is missing"):
        run("")
    assert not Path("out").exists()


def test_a_run_replaces_the_last_whole_or_not_at_all_and_leaves_the_users_files():
    run()
    Path("out/notes.txt").write_text("mine")
    before = contents()
    with pytest.raises(KeyboardInterrupt):
        run('source = "source.txt"\nnames = ["half.txt"]\ninterrupted = true')
    assert contents() == before
    run('source = "source.txt"\nnames = ["other.txt"]')
    assert contents().keys() == {"notes.txt", "other.txt", "resolved.toml", "run.json"}


@pytest.mark.parametrize("name", ["copy.txt", "resolved.toml", "other.txt"])
def test_a_file_that_the_user_wrote_or_edited_is_never_replaced(name):
    run()
    Path("out", name).write_text("mine")
    before = contents()
    with pytest.raises(JaxJerkError, match=f"{name} .*jaxjerk run wrote.*--overwrite"):
        run('source = "source.txt"\nnames = ["other.txt"]')
    assert contents() == before


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("out", "is a file"), ("out/notes.txt", "no run wrote")],
)
def test_an_unusable_folder_is_refused_with_the_config(name, complaint):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("mine")
    with pytest.raises(ConfigError, match=f"out: .*{complaint}"):
        run()


def test_overwriting_replaces_the_files_in_the_way_and_deletes_no_other_of_the_users():
    Path("out").mkdir()
    for name in ("notes.txt", "copy.txt"):
        Path("out", name).write_text("mine")
    run(overwrite=True)
    assert (contents()["notes.txt"], contents()["copy.txt"]) == (b"mine", b"text 7")
    Path("out/copy.txt").write_text("edited")
    run('source = "source.txt"\nnames = ["other.txt"]', overwrite=True)
    assert (contents()["copy.txt"], contents()["other.txt"]) == (b"edited", b"text 7")
    with pytest.raises(JaxJerkError, match="would overwrite the input"):
        run('source = "out/notes.txt"\nnames = ["notes.txt"]', overwrite=True)


def test_a_name_that_a_run_has_given_up_is_the_users():
    run()
    run(other := 'source = "source.txt"\nnames = ["other.txt"]')
    Path("out/copy.txt").write_text("mine")
    run(other)
    assert contents()["copy.txt"] == b"mine"


def test_a_failure_while_the_results_are_put_in_place_leaves_the_last_run_whole(monkeypatch):
    run()
    before, replace = contents(), Path.replace

    def failing_at_the_end(path, target):
        if target == Path("out/run.json").resolve():
            raise OSError(errno.EIO, "Input/output error")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", failing_at_the_end)
    with pytest.raises(JaxJerkError, match=r"cannot write .*run\.json"):
        run('source = "source.txt"\nnames = ["other.txt"]')
    assert contents() == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes, and links need a privilege")
def test_a_mode_and_a_link_are_kept():
    run()
    Path("out/copy.txt").rename("shared").chmod(0o600)
    Path("out/copy.txt").symlink_to("../shared")
    run('source = "source.txt"\ntimes = 2')
    assert (Path("shared").read_text(), Path("shared").stat().st_mode & 0o777) == ("texttext 7", 0o600)
    assert Path("out/copy.txt").is_symlink()


def test_the_folder_of_the_inputs_never_becomes_an_output_folder():
    Path("out").mkdir()
    Path("out/data.txt").write_text("mine")
    with pytest.raises(ConfigError, match="holds the run's inputs"):
        run('source = "out/data.txt"', overwrite=True)


def test_one_run_at_a_time_writes_to_a_folder():
    with drafting(Path("out").resolve()), pytest.raises(JaxJerkError, match="another run"):
        run()


@pytest.mark.slow
def test_the_runner_does_without_pydantic():
    probe = "import sys, jaxjerk.cli, jaxjerk.experiments.runner; print('pydantic' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "False"
