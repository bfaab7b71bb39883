"""Whether the expected count shows an effect more often than the count does, and a false one no more often.

python experiments/expected_count_power.py
"""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind

import jaxjerk
from jaxjerk.experiments.designs import aiming, pointing
from jaxjerk.experiments.simulate import Scenario, simulate
from jaxjerk.runtime.cache import keep_compilations

SUBJECTS, TRIALS = 12, 10  # in each condition, and of each subject
CORRECTIONS, COUNTS = ["corrections", "expected_corrections"], ["submovements", "expected_count"]


class Design(NamedTuple):
    trial: Callable[..., jaxjerk.Recording]  # from a seed and the changes of a condition
    measures: list[str]
    conditions: dict[str, dict[str, Any]]  # Only "effect" changes the true count.


def aimed(seed: int, slowing: float = 0, more_corrections: float = 0) -> jaxjerk.Recording:
    settings = aiming.Settings(subjects=1, trials=1, slowing=slowing, more_corrections=more_corrections)
    _, hard = aiming.simulate_study(settings, seed)
    return hard


def pointed(seed: int, harder: float = 0, pace: float = 1) -> jaxjerk.Recording:
    settings = pointing.Settings(subjects=1, trials=1, difficulties=(3 + harder + seed % 3,), pace=pace)
    return next(pointing.simulate_study(settings, seed))


def stepped(seed: int, **changes: Any) -> jaxjerk.Recording:
    steps = {"fewest": 2, "most": 4, "lag": (0.35, 0.8), "turn": (0, 0.8), "lifelike": True, "noise": 1e-4}
    return simulate(Scenario(**steps | changes), np.random.default_rng(seed)).recording


DESIGNS = {
    "aiming": Design(aimed, CORRECTIONS, {"effect": {"more_corrections": 0.15}, "slower": {"slowing": 0.3}}),
    "pointing": Design(pointed, CORRECTIONS, {"effect": {"harder": 0.5}, "slower": {"pace": 1.6}}),
    "overlapping steps": Design(
        stepped, COUNTS, {"effect": {"most": 5}, "slower": {"pace": 1.6}, "noisier": {"noise": 5e-4}}
    ),
}


def pool_of(design: Design, size: int, changes: dict[str, Any]) -> pd.DataFrame:
    """Return the measures of trials. Conditions share their seeds, so that their pools differ only by the changes."""
    trials = [design.trial(seed, **changes) for seed in range(size)]
    fits = jaxjerk.decompose_many(trials)
    if design.measures == COUNTS:
        return pd.DataFrame([fit.measures() for fit in fits])[COUNTS]
    return jaxjerk.movements(fits, trials, target="target").query("aimed")[CORRECTIONS].dropna()


def share_found(first: pd.DataFrame, second: pd.DataFrame, studies: int, rng: np.random.Generator) -> np.ndarray:
    """Return for each measure the share of studies in which Welch's 95% interval excludes 0, as in `compare`."""
    means = (rng.choice(pool.to_numpy(float), (studies, SUBJECTS, TRIALS)).mean(axis=2) for pool in (first, second))
    return np.mean(ttest_ind(*means, axis=1, equal_var=False).pvalue < 0.05, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pool", type=int, default=800, help="trials that are fitted in each condition")
    parser.add_argument("--studies", type=int, default=10_000, help="that are drawn from those trials")
    given, rng = parser.parse_args(), np.random.default_rng(0)
    keep_compilations()
    for name, design in DESIGNS.items():
        reference = pool_of(design, given.pool, {})
        print(f"{name}: {' and '.join(design.measures)}, whose means are {reference.mean().round(3).tolist()}")
        for condition, changes in ({"same": {}} | design.conditions).items():
            pool = pool_of(design, given.pool, changes) if changes else reference
            shares, shift = share_found(reference, pool, given.studies, rng), (pool.mean() - reference.mean()).round(3)
            print(
                f"  {condition:8} found in {shares.round(3).tolist()}; the means shift by {shift.tolist()}", flush=True
            )


if __name__ == "__main__":
    main()
