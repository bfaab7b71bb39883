"""Random histories of a project. After each fit, its folder must hold what one fresh command would write."""

import errno
import os
import random
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
from projects import command, fail_at, stand_in_for_the_search, tables, write_trials

import jaxjerk

FLAGS = ["--rate 50", "--rate 60", "--rate 50 --duration-prior 5", "--rate 50 --start go", "--rate 50 --keep valid=1"]
STEPS = 25


class Project:
    """Makes changes as a user would, and keeps its own account of what the folder should hold."""

    def __init__(self, seed, monkeypatch):
        self.random, self.monkeypatch, self.numbers = random.Random(seed), monkeypatch, count(1)
        self.fitted, self.flags = stand_in_for_the_search(monkeypatch), FLAGS[0]
        self.last_flags = {}  # of each file's latest fit
        self.valid = {}  # for each file, what its latest fit was made from
        for _ in range(3):
            self.add()
        self.change_sheet()
        self.fit()

    def files(self):
        return sorted(path.as_posix() for path in Path("data").rglob("*.csv"))

    def new_name(self):
        """Each path is new, but names repeat in different folders."""
        number = next(self.numbers)
        return self.random.choice([f"data/{number}/a.csv", f"data/{number}/b.csv", f"data/file{number}.csv"])

    def write(self, file):
        trials, prefix = self.random.choice([[1], [1, 2], [1, 3]]), self.random.choice(["hand_", ""])
        write_trials(file, next(self.numbers) / 10, trials, prefix)

    def add(self):
        if len(self.files()) < 5:
            self.write(self.new_name())

    def edit(self):
        self.write(self.random.choice(self.files()))

    def rename(self):
        os.renames(old := self.random.choice(self.files()), new := self.new_name())
        if old in self.valid:
            self.valid[new] = self.valid.pop(old)

    def delete(self):
        if len(self.files()) > 1:
            Path(self.random.choice(self.files())).unlink()

    def copy(self):
        self.monkeypatch.chdir(shutil.copytree(".", f"../copy{next(self.numbers)}"))

    def change_flag(self):
        self.flags = self.random.choice(FLAGS)

    def change_sheet(self):
        pick = self.random.choice
        rows = [f"{n},group{next(self.numbers)},{pick([0, 0.1])},{pick([n == 1, 1]):d}" for n in (1, 2, 3)]
        Path("sheet.csv").unlink(missing_ok=True)
        Path("sheet.csv").write_text("\n".join(["trial,group,go,valid", *rows, ""]))

    def run(self, files, out="out", status=0):
        return command(f"fit {' '.join(files)} --out {out} --labels sheet.csv --no-plot {self.flags}", status)

    def some_files(self):
        return sorted(self.random.sample(self.files(), self.random.randint(1, min(2, len(self.files())))))

    def basis(self, file):
        return Path(file).read_bytes(), self.flags, Path("sheet.csv").read_text() * (self.flags in FLAGS[3:])

    def fit(self, named=None):
        named = named or self.some_files()
        kept = [file for file in self.files() if self.last_flags.get(file) == self.flags]
        expected = sorted({*named, *kept})
        due = [file for file in expected if self.valid.get(file) != self.basis(file)]
        self.fitted.clear()
        self.run(named)
        searched = len(self.fitted)
        assert searched <= sum(file in due for file in pd.read_csv("out/tracks.csv").file)
        self.assert_holds(expected)
        self.last_flags |= dict.fromkeys(expected, self.flags)
        self.valid |= {file: self.basis(file) for file in expected}

    def fail(self):
        """After the failure, the user runs the same command again."""
        before, named = tables(), self.some_files()
        error = self.random.choice([OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
        with self.monkeypatch.context() as patch, suppress(jaxjerk.JaxJerkError):
            fail_at(patch, self.random.choice(["write_bytes", "replace"]), self.random.randrange(14), error)
            self.run(named, status=None)
        after = tables()
        self.fit(named)
        assert after in (before, tables())

    def assert_holds(self, files):
        shutil.rmtree("fresh", ignore_errors=True)
        self.run(files, "fresh")
        assert tables() == tables("fresh")
        sources = [jaxjerk.load(path).source for path in Path("out").glob("*.json")]
        assert len({(source["path"], source["track"]) for source in sources}) == len(sources)
        assert all(
            Path(source["path"]).is_relative_to(Path.cwd()) and Path(source["path"]).exists() for source in sources
        )


@pytest.mark.parametrize("seed", range(4))
def test_the_tables_are_those_of_a_fresh_command_and_valid_fits_are_reused(seed, tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    project = Project(seed, monkeypatch)
    steps = ["add", "edit", "rename", "delete", "copy", "change_flag", "change_sheet", "fail", *["fit"] * 3]
    for step in [*project.random.choices(steps, k=STEPS), "fit"]:
        print(step)  # pytest shows the history of a test that fails
        getattr(project, step)()
