"""A fit as a few lines of text."""

import numpy as np

from jaxjerk.decomposition.result.contents import FitContents
from jaxjerk.decomposition.result.measures import submovement_count
from jaxjerk.fit.exactness import at_the_shortest

MOST_ROWS = 10


def headline(fit: FitContents) -> str:
    """Return one line on how many submovements there are, and how well they fit."""
    count, seconds = submovement_count(fit), sum(segment.end - segment.start for segment in fit.segments)
    unit = (f" {fit.unit}" + "/s" * fit.fitted_velocity) if fit.unit else ""
    errors = [] if fit.rms is None else [f"{fit.rms:.3g}{unit}"]
    errors += [] if fit.rotation_rms is None else [f"{np.degrees(fit.rotation_rms):.3g}°"]
    verdict = {None: "", True: ", within the tolerance", False: ", NOT within the tolerance"}[fit.met_tolerance]
    shaking = [segment.tremor_hz for segment in fit.segments if segment.tremor_hz]
    tremor = f"; tremor at {np.median(shaking):.1f} Hz" if shaking else ""
    return f"{counted(count, 'submovement')} in {seconds:.4g} s; RMS error {' and '.join(errors)}{verdict}{tremor}"


def advice(fit: FitContents) -> str:
    """Return one line on what is doubtful in the fit and what to try, or an empty string."""
    remarks, bounds = [], fit.options.duration
    if bounds and (count := np.count_nonzero(at_the_shortest(fit.duration, *bounds))):
        remarks.append(f"{count} at the shortest duration of {bounds[0]:g} s: lower `duration` if they are quicker")
    if fit.converged is False:
        remarks.append("not converged: `refine` can take it further")
    return "; ".join(remarks)


def caveats(fit: FitContents) -> str:
    """Return one line that counts the tracking faults, or an empty string."""
    counts = {
        "skipped sample": fit.report.skipped,
        "repeated stamp": fit.report.repeated_stamps,
        "repeated frame": fit.report.repeated_frames,
        "outlier": len(fit.report.outliers),
        "frozen span": len(fit.report.frozen),
        "gap": len(fit.report.gaps),
        "jump": len(fit.report.jumps),
        "segment": len(fit.segments) * (len(fit.segments) > 1),
    }
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count)


def summary(fit: FitContents) -> str:
    """Return the headline, the caveats, the advice, and a table of the first and last submovements."""
    columns = {"onset": [f"{value:.3f}" for value in fit.onset], "duration": [f"{t:.3f}" for t in fit.duration]}
    if fit.displacement is not None:
        columns["amplitude"] = [f"{length:.4g}" for length in np.linalg.norm(fit.displacement, axis=1)]
    if fit.rotvec is not None:
        columns["angle"] = [f"{angle:.1f}°" for angle in np.degrees(np.linalg.norm(fit.rotvec, axis=1))]
    if fit.has_probabilities:
        columns["probability"] = [f"{value:.2f}" for value in fit.probability]
    rows = list(zip(*columns.values(), strict=True))
    if len(rows) > MOST_ROWS:
        rows[MOST_ROWS // 2 : -MOST_ROWS // 2] = [("…",) * len(columns)]
    rows = [tuple(columns), *rows] if rows else []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    return "\n".join(
        filter(None, [f"{fit.name}: " * bool(fit.name) + headline(fit), caveats(fit), advice(fit), *table])
    )


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
