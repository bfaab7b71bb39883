"""The output folder of `jaxjerk fit`: what each result is called, and whether it is there already."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from jaxjerk.cli.console import say
from jaxjerk.cli.fitting.copies import follow_copies
from jaxjerk.cli.fitting.outdated import OUTDATED, outdated_among, set_aside
from jaxjerk.cli.fitting.stored import Stored, StoredResults, files_fitted_with, fit_key
from jaxjerk.decomposition.result import Fit
from jaxjerk.decomposition.result.fit import stored_at
from jaxjerk.errors import FileError
from jaxjerk.io.jobs import Job
from jaxjerk.io.tables.table import listed
from jaxjerk.io.writing.destination import Destination, differs
from jaxjerk.paths import identity, seen_from

LONGEST_STEM = 150  # bytes; most file systems allow 255, and suffixes are added to it
_SUFFIXED = re.compile(r"\.[0-9a-f]{8}(-\d+)?\.json$")


class Claim(NamedTuple):
    """The place of a track's result."""

    job: Job
    path: Path
    earlier: Stored | None  # the result that is there now
    fit: Fit | None  # a stored fit that is still valid, from there or from elsewhere in the folder

    @property
    def picture(self) -> Path:
        return self.path.with_suffix(".png")

    @property
    def keeps_picture(self) -> bool:
        """Whether there is a picture, and it shows this fit with its target."""
        if not (self.earlier and self.fit is self.earlier.fit):
            return False
        return self.earlier.source.get("target") == self.job.source["target"] and self.picture.exists()


class Outputs:
    """The results of one command, whose `flags` are those of its `JobReader`."""

    def __init__(self, destination: Destination, flags: dict[str, Any]) -> None:
        self.destination, self.folder, self._flags = destination, destination.folder, flags
        self._stored, self._taken, self._passed_over = StoredResults(destination), set[str](), set[Path]()
        self._used, self._refused = dict[Path, Fit](), set[Path]()
        self._suffixed, self._spare = dict[tuple[Hashable, str], Path](), dict[str, list[Stored]]()

    def follow(self, files: list[Path]) -> None:
        """Let the files, and those beside them, take over the results of the recordings that they are copies of."""
        results = self._stored.within(self.folder) + self._stored.within(self.folder / OUTDATED)
        follow_copies(files, results, self.destination)

    def survey(self, files: list[Path]) -> list[Path]:
        """Take stock of the folder, and return the other files that belong in its tables."""
        results = self._stored.within(self.folder, besides=self._used)
        outdated, self._spare = self._stored.within(self.folder / OUTDATED), defaultdict(list)
        for one in results:
            if one.file and _SUFFIXED.search(one.path.name):
                self._suffixed[identity(one.file), one.fit.name] = one.path
        for one in [one for one in results if one.is_orphan] + outdated:
            self._spare[fit_key(one.source)].append(one)
        named = set(map(identity, files))
        return [file for key, file in files_fitted_with(self._flags, results, outdated).items() if key not in named]

    def claim(self, job: Job) -> Claim:
        """Find a place for a track's result, and raise an error if a file there must not be replaced.

        A name that a track of another recording has, in this run or an earlier one, gets a suffix.
        """
        file, name, key = Path(job.source["path"]), job.recording.name, fit_key(job.source)
        for path in self._paths(file, name):
            if path.name.casefold() in self._taken:
                continue
            try:
                earlier = self._result_at(path)
            except FileError as error:
                if path not in self._passed_over:
                    say(f"{error}. It stays as it is, and the result gets another name")
                self._passed_over.add(path)
                continue
            if earlier is None or _gives_way(earlier, job):
                break
        self._taken.add(path.name.casefold())
        candidates = [one for one in (earlier, *self._spare.get(key, [])) if one and one.own]
        valid = (one.fit for one in candidates if fit_key(one.source) == key and one.fit.options == job.options)
        claim = Claim(job, path, earlier, next((fit for fit in valid if fit.has_probabilities), None))
        try:
            self.destination.check(path, *[claim.picture] * (not claim.keeps_picture))
        except FileError:
            self._refused.add(path)
            raise
        return claim

    def save(self, fit: Fit, claim: Claim, picture: bytes | None) -> Path:
        """Return the path that the fit is saved at. Another command may have used the claimed one meanwhile."""
        with self.destination.locked():
            if self._stored.at(claim.path) is not claim.earlier:
                self._taken.remove(claim.path.name.casefold())
                claim = self.claim(claim.job)
            earlier, contents = claim.earlier, {claim.path: stored_at(fit, claim.path)}
            # Only the track's own earlier result is ever replaced.
            if earlier and earlier.fit is not claim.fit and not _is_of(Path(earlier.source["path"]), claim.job):
                set_aside(earlier, self.destination)
            if picture is not None:
                self.destination.write(contents | {claim.picture: picture})
            elif claim.picture.exists() and not claim.keeps_picture:
                self.destination.write(contents, removing=[claim.picture])
            elif differs(claim.path, contents[claim.path]):
                self.destination.write(contents)
        self._used[claim.path] = fit
        return claim.path

    def tidy(self, read: Collection[Hashable]) -> None:
        """Set the outdated results aside, and name the others that are not in the tables."""
        others, moved = self._stored.within(self.folder, besides={*self._used, *self._refused}), []
        outdated = outdated_among(others, read, self._flags)
        in_use = {(fit_key(fit.source or {}), fit.options) for fit in self._used.values()}
        for one in self._stored.within(self.folder / OUTDATED) + outdated:
            if one.own and (fit_key(one.source), one.fit.options) in in_use:  # It lives on under another name.
                own = filter(self.destination.is_own, [one.path, one.path.with_suffix(".png")])
                self.destination.write({}, removing=list(own))
            elif one.path.parent == self.folder:
                set_aside(one, self.destination)
                moved.append(one.path.name)
        if moved:
            reason = "their recordings are gone, have changed or are read another way"
            say(f"Moved to {self.folder / OUTDATED}, since {reason}: {listed(moved)}")
        if left := [one.path.name for one in others if one.path.exists()]:
            reason = "they have other flags, are from another version of jaxjerk or were not asked for"
            say(f"Not in the tables, since {reason}: {listed(left)}. To include them, fit all the files at once.")

    def _result_at(self, path: Path) -> Stored | None:
        """Return None if the name is free. A picture with no result may be the user's own."""
        if (stored := self._stored.at(path)) is None and (picture := path.with_suffix(".png")).exists():
            raise FileError(f"{picture} belongs to no result")
        return stored

    def _paths(self, file: Path, name: str) -> Iterator[Path]:
        """Yield paths to try for a track. The plain name comes first, unless the track has a suffixed result."""
        if suffixed := self._suffixed.get((identity(file), name)):
            yield suffixed
        plain = plain_name(file, name)
        yield self.folder / f"{plain}.json"
        suffix = hashlib.sha256(ascii((seen_from(self.folder, file), name)).encode()).hexdigest()[:8]
        yield self.folder / f"{plain}.{suffix}.json"
        yield from (self.folder / f"{plain}.{suffix}-{number}.json" for number in count(2))


def plain_name(file: Path, track: str) -> str:
    return safe_name(file.stem if track == file.stem else f"{file.stem}.{track}")


def safe_name(name: str) -> str:
    """Return a stem for a file or folder that every file system allows."""
    plain = re.sub(r"[^\w.-]+", "_", name)
    return plain.strip("._-").encode()[:LONGEST_STEM].decode(errors="ignore") or "track"


def _gives_way(earlier: Stored, job: Job) -> bool:
    """Return whether a result is of the job's own track, or of one with its name in a recording that is gone."""
    if earlier.file is None or earlier.fit.name != job.recording.name:
        return False
    return earlier.is_orphan or _is_of(earlier.file, job)


def _is_of(file: Path, job: Job) -> bool:
    return identity(file) == identity(Path(job.source["path"]))
