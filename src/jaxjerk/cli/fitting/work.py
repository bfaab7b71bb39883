"""The work of `jaxjerk fit`: read the files in batches, fit the tracks that have no valid result, and save.

The folder's earlier files take the same way as those that the command names. So the tables never hold anything that a
fresh command would not write.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from jaxjerk.cli.console import complain, progress_bar, say
from jaxjerk.cli.fitting.copies import refuse_copies
from jaxjerk.cli.fitting.outdated import set_comparisons_aside
from jaxjerk.cli.fitting.outputs import Claim, Outputs
from jaxjerk.cli.fitting.saving import Fitted, Saver
from jaxjerk.cli.fitting.tables import Result, table_files
from jaxjerk.decomposition.many import Outcome, as_finished
from jaxjerk.decomposition.result import Fit
from jaxjerk.decomposition.result.measures import submovement_count
from jaxjerk.decomposition.result.summary import advice, caveats, counted, headline
from jaxjerk.errors import FileError, JaxJerkError
from jaxjerk.io.jobs import Job, JobReader
from jaxjerk.io.writing.destination import Destination
from jaxjerk.paths import identity, seen_from, shared_folder
from jaxjerk.recording import Recording
from jaxjerk.runtime.cache import keep_compilations
from jaxjerk.study.doubts import summed_up
from jaxjerk.study.options import StudyOptions
from jaxjerk.study.pairing import add_partners
from jaxjerk.study.tables import TABLES
from jaxjerk.study.targets import Aim, aim_of_job, check_task

if TYPE_CHECKING:
    from jaxjerk.report.pictures.scene import Thumbnail

SAMPLES_AT_ONCE = 2_000_000  # To bound memory, files are read up to this many samples and fitted before the next.
FEWEST_FOR_A_SHEET = 10  # tracks
MANY_PICTURES = 1000  # From this many on, drawing takes long enough to mention.
MOST_LINES = 500  # With more tracks, a line for each would only bury the errors.
SHEETS = "contact-sheets"


class _Done(NamedTuple):
    result: Result
    thumbnail: "Thumbnail | None"


@dataclass
class Fitting:
    reader: JobReader
    study: StudyOptions
    pictures: bool  # whether each track gets its own
    sheets: bool
    cluster: str | None
    overwrite: bool
    _done: list[_Done] = field(default_factory=list)
    _read: set[Hashable] = field(default_factory=set)  # the identities of the files that could be read
    _by_content: dict[str, str] = field(default_factory=dict)  # their names, by their SHA-256

    def run(self, files: list[Path], out: Path) -> bool:
        """Return whether every track was fitted."""
        files = list({identity(file): file for file in files}.values())
        destination = Destination(out, "fit", self.overwrite, [*files, self.reader.reading.labels])
        outputs = Outputs(destination, self.reader.flags)
        with destination.locked():
            destination.check(*(out / name for name in TABLES))
            outputs.follow(files)
            earlier = outputs.survey(files)
        refuse_copies(files, earlier)
        # The tables name files as they were typed, but an absolute path would give away the user's folders.
        base = shared_folder(*(file.parent for file in files + earlier)) if any(map(Path.is_absolute, files)) else None
        keep_compilations()
        with closing(Saver(outputs, self.pictures)) as saver:
            return self._fit_and_publish(files, base or Path(), saver)

    def _fit_and_publish(self, files: list[Path], base: Path, saver: Saver) -> bool:
        outputs, out = saver.outputs, saver.outputs.folder
        sound, named = self._fit_files(files, base, saver, named=True), len(self._done)
        with outputs.destination.locked():  # Of several commands at once, the last must see the results of all.
            sound &= self._fit_files(outputs.survey(files), base, saver, named=False)
            if not self._done:
                if sound:
                    complain("no track is left to fit")
                if any((out / name).exists() for name in TABLES):
                    say(f"The tables in {out} are still those of an earlier command.")
                return False
            if kept := len(self._done) - named:
                self._done.sort(key=lambda one: str(one.result.track.file))  # so that the history does not show
                say(f"The tables keep {counted(kept, 'track')} of other files, fitted before.")
            self.reader.finish()
            sound &= self._paired()
            self._publish(saver)
        return sound

    def _fit_files(self, files: list[Path], base: Path, saver: Saver, named: bool) -> bool:
        """Return whether every track was fitted. Those that are done already get a line only in `named` files."""
        waiting, sound, files_fitted = list[Job](), True, 0
        with progress_bar(len(files)) as advance:
            for number, file in enumerate(files, 1):
                try:
                    waiting += self._jobs(file, seen_from(base, file))
                except JaxJerkError as error:
                    complain(str(error))
                    sound = False
                if number == len(files) or sum(len(job.recording.time) for job in waiting) > SAMPLES_AT_ONCE:
                    progress = partial(advance, (number - files_fitted) / max(len(waiting), 1))
                    done = self._complete(list(_claims(waiting, saver.outputs)), saver, progress, named)
                    self._done += done
                    sound, waiting, files_fitted = sound and len(done) == len(waiting), [], number
        return sound

    def _jobs(self, file: Path, name: str) -> list[Job]:
        """A target that is wrong stops its file before the fit. It is stored, since the picture shows it."""
        jobs = self.reader.jobs(file, name)
        for job in jobs:
            check_task(job, self.study)
            aim = aim_of_job(job, self.study.target)
            job.source["target"] = (
                None if aim is None else aim.name if isinstance(aim, Recording) else str(aim.tolist())
            )
        self._read.add(identity(file))
        if jobs and (twin := self._by_content.setdefault(jobs[0].source["sha256"], name)) != name:
            say(f"{name} has the same content as {twin}, and the tables hold both.")
        return jobs

    def _complete(
        self, claims: list[Claim], saver: Saver, progress: Callable[[float], None], named: bool
    ) -> list[_Done]:
        """Return the jobs that succeed, in order. Each is saved as soon as it is fitted and drawn."""
        done = {}
        if pictures := sum(map(saver.draws, claims)):
            saver.pool.expect(pictures)
        if pictures >= MANY_PICTURES:
            say(f"Drawing {pictures} pictures takes longer than the fits: --pictures sheets draws only contact sheets.")
        for (index, claim, fit, aim), path in saver.saved(self._fitted(claims, progress)):
            done[index], stored = self._measured(fit, claim.job.recording, aim, path.stem), claim.fit is not None
            if len(claims) <= MOST_LINES and (named or not stored):
                remarks = [headline(fit), caveats(fit), advice(fit), "done before" * stored]
                say(f"{_label(claim.job)}: " + "; ".join(filter(None, remarks)))
        if len(claims) > MOST_LINES:
            say(_overview([one.result.fit for one in done.values()], sum(claim.fit is not None for claim in claims)))
        return [done[index] for index in sorted(done)]

    def _fitted(self, claims: list[Claim], progress: Callable[[float], None]) -> Iterator[Fitted]:
        """Yield the fits as they finish, and report the jobs that fail."""
        for index, outcome in _outcomes(claims, self.cluster, lambda share: progress(share / 2)):
            job = claims[index].job
            if isinstance(outcome, JaxJerkError):
                complain(f"{_label(job)}: {outcome}")
            else:
                fit = replace(outcome, name=job.recording.name, source=job.source, labels=job.recording.labels)
                yield Fitted(index, claims[index], fit, aim_of_job(job, self.study.target))
            progress(1 / 2)  # Saving and measuring take about as long as the fit.

    def _measured(self, fit: Fit, recording: Recording, aim: Aim | None, title: str) -> _Done:
        small = None
        if self.sheets:
            from jaxjerk.report.contact_sheet import thumbnail

            small = thumbnail(fit, recording, title, self.study, aim)
        return _Done(Result.of(fit, recording, self.study, aim), small)

    def _paired(self) -> bool:
        """Pair the movements if that was asked for, and return whether it could be done."""
        try:
            if self.study.pair:
                add_partners([one.result.track for one in self._done], self.study, say)
        except JaxJerkError as error:
            complain(str(error))
            return False
        return True

    def _publish(self, saver: Saver) -> None:
        """Write the tables, and bring all that was made from the earlier ones into line with them."""
        outputs = saver.outputs
        out, sheets = outputs.folder, Destination(outputs.folder / SHEETS, "fit", self.overwrite)
        tables, doubts = table_files(out, [one.result for one in self._done])
        changed = outputs.destination.write_tables(tables)
        each = f"a JSON{' and a picture' * self.pictures} for each track"
        say(f"Wrote {out / 'submovements.csv'}, tracks.csv, movements.csv and profiles.csv, and {each}.")
        if summary := summed_up(doubts):
            say(f"{summary} Nothing is excluded. See tracks.csv, or look at them with jaxjerk report.")
        outputs.tidy(self._read)
        if changed:
            set_comparisons_aside(out)
        pages = {}
        if self.sheets and (len(self._done) >= FEWEST_FOR_A_SHEET or not self.pictures):
            from jaxjerk.cli.fitting.contact_sheets import contact_sheets

            pairs = zip(self._done, doubts, strict=True)
            small = [one.thumbnail._replace(doubtful=bool(own)) for one, own in pairs if one.thumbnail]
            pages = contact_sheets(sheets.folder, small, saver.pool)
        if pages or changed:
            sheets.write(pages, [path for path in sheets.listed() if path not in pages and sheets.is_own(path)])
        if pages:
            say(f"Wrote {counted(len(pages), 'contact sheet')} to {sheets.folder}.")


def _claims(jobs: list[Job], outputs: Outputs) -> Iterator[Claim]:
    """A job that would replace a protected file is only reported."""
    for job in jobs:
        try:
            yield outputs.claim(job)
        except FileError as error:
            complain(f"{_label(job)}: {error}")


def _overview(fits: list[Fit], stored: int) -> str:
    counts = {
        "done before": stored,
        "with faulty samples": sum(bool(caveats(fit)) for fit in fits),
        "not within the tolerance": sum(fit.met_tolerance is False for fit in fits),
        "not converged or at the shortest duration": sum(bool(advice(fit)) for fit in fits),
    }
    found = f"{counted(sum(map(submovement_count, fits)), 'submovement')} in {counted(len(fits), 'track')}"
    return "; ".join([found, *(f"{count} {remark}" for remark, count in counts.items() if count)])


def _label(job: Job) -> str:
    return f"{job.source['file']}, {job.recording.name}"


def _outcomes(
    claims: list[Claim], cluster: str | None, progress: Callable[[float], None]
) -> Iterator[tuple[int, Outcome]]:
    """Yield each claim's index with its fit or error: first the stored fits, then the new ones as they finish."""
    for index, claim in enumerate(claims):
        if claim.fit is not None:
            progress(1)
            yield index, claim.fit
    for options in dict.fromkeys(claim.job.options for claim in claims):
        if due := [index for index, claim in enumerate(claims) if claim.job.options == options and claim.fit is None]:
            recordings = [claims[index].job.recording for index in due]
            for place, outcome in as_finished(recordings, options, cluster, progress):
                yield due[place], outcome
