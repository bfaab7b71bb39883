"""The probabilities of the true number of submovements."""

import numpy as np

from jaxjerk.decomposition.result.contents import FitContents
from jaxjerk.decomposition.result.measures import best_pieces
from jaxjerk.errors import JaxJerkError
from jaxjerk.recording import Floats, Indices

NEGLIGIBLE = 1e-12  # less probable counts are left out, so that a long recording has few


def count_probabilities(fit: FitContents) -> tuple[Indices, Floats]:
    """Return counts and their probabilities. Each submovement stands for none, one or two, whatever the others do."""
    known = [chances for segment in fit.segments if (chances := segment.assessment.chances)]
    if len(known) < len(fit.segments):
        raise JaxJerkError("a result from before jaxjerk 0.3 has no probabilities: fit its recording again")
    lowest, probabilities = 0, np.ones(1)
    for _, surplus, merged in np.concatenate(known, axis=1).T[np.unique(best_pieces(fit))]:
        probabilities = np.convolve(probabilities, [surplus, max(1 - surplus - merged, 0), merged])
        first, last = np.flatnonzero(probabilities > NEGLIGIBLE)[[0, -1]]
        lowest, probabilities = lowest + first, probabilities[first : last + 1]
    return lowest + np.arange(len(probabilities)), probabilities / probabilities.sum()
