"""Fill in the rests of a cursor that is logged only when it moves, so that a curve does not swing through them."""

import numpy as np

from jaxjerk.recording import Floats

WAIT = 2.5  # usual steps without a sample, from which the cursor counts as resting
SLOW = 5  # in the smallest steps of an axis: a cursor arrives or leaves with a step no larger than this
FEWEST_MOVES = 10
LEAVING = 3  # the step that ends a rest may be this many times the next, since a cursor starts unevenly


def rest_samples(time: Floats, position: Floats) -> tuple[np.ndarray, Floats]:
    """Return the rows whose position holds, and the times at which to repeat them.

    A wait is a rest if the body has gone no further after it than it does in one usual step, and was crawling from
    pixel to pixel just before or after. Over the gaps of a tracker it has moved on, and those are left open.
    """
    waits, moves = np.diff(time), abs(np.diff(position, axis=0))
    if not moves.any() or not _on_a_grid(moves[moves > 0]):
        return np.zeros(0, int), np.zeros(0)
    usual, slow = np.quantile(waits[waits > 0], 0.25), SLOW * moves[moves > 0].min()
    steps = np.pad(np.linalg.norm(moves, axis=1), 1, "edge")
    before, across, after = steps[:-2], steps[1:-1], steps[2:]
    crawling = np.minimum(np.minimum(before, after), across) <= slow
    rests = np.flatnonzero((waits > WAIT * usual) & crawling & (across <= np.maximum(LEAVING * after, slow)))

    # Samples thin out towards the middle of a rest, so that an hour of it costs only a few dozen.
    offsets = usual * np.append(np.arange(1, 8), 8 * 1.5 ** np.arange(60))
    which, offset = np.nonzero(offsets <= waits[rests, None] / 2 - usual / 4)
    rows = rests[which]
    return np.append(rows, rows), np.append(time[rows] + offsets[offset], time[rows + 1] - offsets[offset])


def _on_a_grid(moves: Floats) -> bool:
    """Return whether all moves are whole multiples of the smallest, as pixels are. Keyframes are too few to tell."""
    multiples = moves / moves.min()
    return (
        len(moves) >= FEWEST_MOVES and multiples.max() < 1e6 and bool(np.all(abs(multiples - multiples.round()) < 0.05))
    )
