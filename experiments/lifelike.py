"""Score jaxjerk on simulated people, beside the count of speed peaks that most laboratories use."""

import argparse
from dataclasses import replace

import numpy as np
from scipy.signal import butter, find_peaks, sosfiltfilt

import jaxjerk
from jaxjerk.experiments.simulate import Scenario, f1_by_peak, partners_by_peak, peaks, simulate
from jaxjerk.recording import Floats

PERSON = Scenario(lifelike=True, most=5, duration=(0.2, 0.6), lag=(0.45, 1.1), distance=(0.05, 0.3), noise=2e-4)
TURNS = replace(PERSON, dims=0, rotation=True, angle=(0.2, 1.2), rotation_noise=8e-4)
KINDS = {
    "one reach": replace(PERSON, most=1, duration=(0.3, 0.7)),
    "1 to 5 in 3-D": PERSON,
    "1 to 5 in 2-D": replace(PERSON, dims=2),
    "2, heavy overlap": replace(PERSON, fewest=2, most=2, duration=(0.3, 0.7), lag=(0.3, 0.5)),
    "3-D, 60 s": replace(PERSON, seconds=60, most=None),
    "turns": TURNS,
    "poses": replace(TURNS, dims=3),
}
CUTOFF_HZ, PROMINENCE = 10, 0.05  # the latter as a share of the greatest speed


def speed_peaks(recording: jaxjerk.Recording, rate: float) -> tuple[Floats, Floats]:
    """Return the time of each peak of the filtered speed, and the way covered between the valleys around it."""
    path = sosfiltfilt(butter(2, CUTOFF_HZ, fs=rate, output="sos"), recording.position, axis=0)
    speed = np.linalg.norm(np.gradient(path, axis=0), axis=1)
    tops, _ = find_peaks(speed, prominence=PROMINENCE * speed.max())
    valleys = [top + np.argmin(between) for top, between in zip(tops, np.split(speed, tops)[1:-1], strict=False)]
    return recording.time[tops], np.diff(path[[0, *valleys, -1]], axis=0)[: len(tops)]


def coverage(fits: list[jaxjerk.Fit], truths: list[jaxjerk.Submovements]) -> float:
    """Return the share of hits whose 95% interval holds the true amplitude, or for turns the true angle."""
    held = []
    for fit, truth in zip(fits, truths, strict=True):
        table, size = fit.to_frame(), "angle" if fit.displacement is None else "amplitude"
        pairs = partners_by_peak(peaks(fit), peaks(truth))
        misses = abs(table[size] - np.linalg.norm(peaks(truth)[1][pairs], axis=1))
        held.extend((misses < 1.96 * table[f"{size}_se"])[pairs >= 0])
    return float(np.mean(held))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600, help="of each kind of motion")
    arguments = parser.parse_args()
    for name, scenario in KINDS.items():
        rng = np.random.default_rng(0)
        trials = [simulate(scenario, rng) for _ in range(max(round(arguments.seconds / scenario.seconds), 1))]
        recordings, truths = [trial.recording for trial in trials], [trial.truth for trial in trials]
        fits, true = jaxjerk.decompose_many(recordings), list(map(peaks, truths))
        line = f"{name:18}F1 {f1_by_peak(list(map(peaks, fits)), true):.3f}  intervals {coverage(fits, truths):.0%}"
        if scenario.dims:
            line += f"  speed peaks {f1_by_peak([speed_peaks(one, scenario.rate) for one in recordings], true):.3f}"
        print(line, flush=True)
