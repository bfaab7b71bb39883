"""The figure of what was learned."""

import numpy as np
from matplotlib.figure import Figure

from jaxjerk.io.writing.tables import Row
from jaxjerk.model.profile import Profile
from jaxjerk.report.palette import FITTED, RECORDED


def learning_figure(steps: list[Row], learned: list[Row]) -> Figure:
    """Draw the course of the evidence and of both parameters, and the learned bell beside that of minimum jerk."""
    figure = Figure((9, 6), layout="constrained")
    panels = figure.subplot_mosaic([["skew", "misfit"], ["log_evidence", "bell"]])
    for name in ("skew", "misfit", "log_evidence"):
        panels[name].plot([row[name] for row in steps], color=FITTED)
        panels[name].set(xlabel="step", ylabel=name.replace("_", " "))
        panels[name].locator_params("x", integer=True)
    for row in learned:
        axes, title = panels[row["parameter"]], f"{row['parameter']} {row['value']:.3f}"
        if np.isfinite(row["low"]):
            axes.axhspan(row["low"], row["high"], color=RECORDED, alpha=0.4, linewidth=0)
            title += f" (95%: {row['low']:.3f} to {row['high']:.3f})"
        axes.set_title(title, fontsize="medium")

    phase = np.linspace(0, 1, 201)
    for label, skew, colour in (("minimum jerk", 0.0, RECORDED), ("learned", steps[-1]["skew"], FITTED)):
        progress = Profile.beta(skew).on_host(phase, 0.0, 1.0).ravel()
        panels["bell"].plot(phase, np.gradient(progress, phase), color=colour, label=label)
    panels["bell"].set(xlabel="share of the duration", ylabel="speed over the mean speed")
    panels["bell"].legend(frameon=False)
    return figure
