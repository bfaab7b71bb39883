"""How the fill of a bell shows the probability of its submovement."""

import numpy as np
from numpy.typing import ArrayLike

from jaxjerk.recording import Floats

FAINTEST, STRONGEST = 0.02, 0.55  # the opacities at probabilities of 0 and 1
UNKNOWN = 0.28  # that of a result from before jaxjerk 0.3, which has no probabilities


def opacity_of(probability: ArrayLike) -> Floats:
    return np.nan_to_num(FAINTEST + (STRONGEST - FAINTEST) * np.asarray(probability), nan=UNKNOWN)


SHADE_KEYS = {f"probability {probability}": float(opacity_of(probability)) for probability in (1, 0.2)}
# A trace of the report's charts has one fill, so the page draws bands: each with its name and its least probability.
SHADES = [
    {"name": f"probability {band}", "least": least, "opacity": float(opacity_of(typical))}
    for band, least, typical in (("over 0.8", 0.8, 0.9), ("0.5 to 0.8", 0.5, 0.45), ("under 0.5", 0, 0.1))
] + [{"name": "", "opacity": UNKNOWN}]
