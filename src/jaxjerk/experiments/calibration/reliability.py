"""How well stated probabilities agree with what happened."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import rankdata

from jaxjerk.io.writing.tables import Row
from jaxjerk.recording import Floats
from jaxjerk.report.palette import FITTED, RECORDED

GROUPS = 10


def auc(stated: Floats, happened: Any) -> float:
    """Return the chance that an event which happened was given a higher probability than one which did not."""
    yes, no = np.count_nonzero(happened), np.count_nonzero(~happened)
    return float((rankdata(stated)[happened].sum() - yes * (yes + 1) / 2) / (yes * no)) if yes and no else np.nan


def groups_of(stated: Floats, happened: Any) -> list[Row]:
    """Return the mean probability and the real rate in groups of equal size, from the least probable events on."""
    groups = filter(len, np.array_split(np.argsort(stated, kind="stable"), GROUPS))
    return [
        {"events": len(group), "stated": float(stated[group].mean()), "real": float(happened[group].mean())}
        for group in groups
    ]


def mean_gap(stated: Floats, happened: Any) -> float:
    gaps = [abs(group["stated"] - group["real"]) for group in groups_of(stated, happened)]
    return float(np.mean(gaps)) if gaps else np.nan


def reliability_figure(events: dict[str, tuple[Floats, Any]]) -> Figure:
    """Draw a panel for each title, from its stated probabilities and whether each event happened."""
    figure = Figure((4.2 * len(events), 4.4), layout="constrained")
    for axes, (title, own) in zip(figure.subplots(1, len(events), squeeze=False)[0], events.items(), strict=True):
        stated, real = ([group[name] for group in groups_of(*own)] for name in ("stated", "real"))
        axes.plot([0, 1], [0, 1], color=RECORDED, linestyle="dashed", label="perfect")
        axes.plot(stated, real, "o-", color=FITTED, label=f"{GROUPS} equal groups, held out")
        axes.set(xlabel="stated probability", ylabel="real rate", aspect="equal")
        axes.set_title(f"{title}\nAUC {auc(*own):.3f}, mean gap {mean_gap(*own):.3f}", fontsize="medium")
        axes.legend(frameon=False, loc="lower right")
    return figure
