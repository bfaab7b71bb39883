"""Fit the files at one point of a sweep. Results are stored by file, so only new or changed files are fitted."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from jaxjerk.decomposition.many import Outcome, as_finished, group_samples
from jaxjerk.decomposition.options import Options
from jaxjerk.errors import JaxJerkError
from jaxjerk.experiments.sweep.points import Files
from jaxjerk.experiments.sweep.results import Results, Store, recording_row
from jaxjerk.io.jobs import Job, JobReader, samples_sha256
from jaxjerk.io.writing.tables import submovement_rows
from jaxjerk.study.doubts import add_poor_fits
from jaxjerk.study.options import StudyOptions
from jaxjerk.study.pairing import add_partners
from jaxjerk.study.tables import track_cells, with_roles
from jaxjerk.study.targets import aim_of_job, check_task
from jaxjerk.study.track import Track

log = logging.getLogger(__name__)


class _Waiting(NamedTuple):
    path: Path
    inputs: Any
    jobs: list[Job]


def fit_files(files: Files, options: Options, study: StudyOptions, store: Store) -> tuple[Results, bool]:
    """Return the results, and whether all were already stored. File names are relative to their common folder."""
    by_file, waiting, fitted = dict[Path, Results](), list[_Waiting](), False
    reader = JobReader(files.reading, files.channels, options, log.info, study.target)
    names = files.names
    for number, path in enumerate(files.paths, 1):
        try:
            jobs = reader.jobs(path, names[path])
            for job in jobs:
                check_task(job, study)
            if (stored := store.load(inputs := (list(map(_described, jobs)), study))) is not None:
                by_file[path] = stored
            else:
                waiting.append(_Waiting(path, inputs, jobs))
        except JaxJerkError as error:
            message = str(error).replace(str(path), names[path])  # The table must not hold the user's folders.
            if files.labels:
                message = message.replace(str(files.labels), files.labels.name)
            by_file[path] = Results(errors=[{"track": "", "error": message}])
        samples = sum(len(job.recording.time) for file in waiting for job in file.jobs)
        if waiting and (number == len(files.paths) or samples >= group_samples()):
            by_file |= _fitted(waiting, study, store)
            waiting, fitted = [], True
            if number < len(files.paths):
                log.info("  %d of %d files", number, len(files.paths))

    reader.finish()
    results, tracks = Results(), list[Track]()
    for path in files.paths:
        results.add(by_file[path], origin := {"file": names[path]})
        tracks += [Track.of_stored(kept | origin) for kept in by_file[path].tracks]
    add_poor_fits(results.recordings, [track.body for track in tracks])
    if study.pair and tracks:
        add_partners(tracks, study, log.info)
    for track in tracks:
        results.movements += track.movement_rows()
        results.profiles += track.profile_rows()
    return results, bool(results.recordings) and not fitted


def _described(job: Job) -> Any:
    """Return all that a job's rows depend on. Where its file lies is not part of that, so a project can be moved."""
    source = {name: job.source[name] for name in ("samples_sha256", "axes", "body", "trial")}
    described = job.recording.name, job.recording.labels, job.recording.file_clock
    return *described, source, job.options, job.target and samples_sha256(job.target)


def _fitted(waiting: list[_Waiting], study: StudyOptions, store: Store) -> dict[Path, Results]:
    jobs, outcomes = [job for file in waiting for job in file.jobs], dict[int, Outcome]()
    for options in dict.fromkeys(job.options for job in jobs):
        due = [job for job in jobs if job.options == options]
        finished = as_finished([job.recording for job in due], options)
        outcomes |= {id(due[index]): fit for index, fit in finished}

    by_file = {}
    for path, inputs, jobs in waiting:
        by_file[path] = results = Results()
        for job in jobs:
            label, fit = {"track": job.recording.name}, outcomes[id(job)]
            if isinstance(fit, JaxJerkError):
                results.errors.append(label | {"error": str(fit)})
                continue
            fit, unit = replace(fit, source=job.source), {"unit": fit.unit}
            track = Track.of(fit, job.recording, study, aim_of_job(job, study.target))
            rows = with_roles((row | unit for row in submovement_rows(fit)), track)
            results.add(Results([recording_row(fit) | unit | track_cells(fit, job.recording, track)], rows), label)
            results.tracks.append(track.stored())
        store.save(inputs, results)
    return by_file
