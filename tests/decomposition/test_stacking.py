import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation
from support import DISPLACEMENT, ONSET, TIME, angle_between, as_rotation, as_wxyz, positions, rotations

from jaxjerk import JaxJerkError, Recording, Status, decompose_many, fit_batch, stack

EPOCH = 1.75e9
PADDED = 256  # samples, as in `decompose`, so that its compilations serve here too


def dirty():
    spiked, frozen, lost, jumped, torn = (positions() for _ in range(5))
    spiked[[40, 120]] += 0.2
    frozen[36:52] = frozen[36]
    lost[:3] = lost[60:66] = np.nan
    jumped[102:] += [0.5, -0.4, 0]
    torn[130:] += [0.5, -0.4, 0]
    paths = {"spiked": spiked, "frozen": frozen, "lost": lost, "jumped": jumped, "torn": torn}
    trials = {name: Recording(EPOCH + TIME, position=path) for name, path in paths.items()}
    return trials | {
        "short": Recording(TIME[:105], position=positions()[:105]),
        "gap": Recording(TIME + 5 * (TIME > 1.015), position=jumped),
    }


def test_dirty_trials_get_the_fits_of_decompose_in_float32():
    trials = dirty()
    fits, batch = decompose_many(trials.values(), motion="human"), stack(trials, samples=PADDED)
    found = fit_batch(**batch)
    assert (found.status.tolist(), found.model.onset.dtype) == ([0] * 7, np.float32)
    assert found.count.tolist() == [fit.measures().submovements for fit in fits] == [3, 3, 3, 3, 3, 2, 3]
    assert [len(fit.rows) < 200 for fit in fits[:3]] + [len(fits[at].segments) == 2 for at in (3, 4, 6)] == [True] * 6
    for index, ((name, trial), fit) in enumerate(zip(trials.items(), fits, strict=True)):
        assert_array_equal(np.flatnonzero(batch["weight"][index]), fit.rows)
        onset, vectors = (ONSET, DISPLACEMENT) if name == "torn" else (fit.onset - trial.time[0], fit.displacement)
        within = 1e-4 if len(fit.segments) == 1 else 0.01
        assert_allclose(found.model.onset[index, : len(onset)], onset, atol=within, err_msg=name)
        assert_allclose(found.model.displacement[index, : len(onset)], vectors, atol=within, err_msg=name)


def test_weights_are_kept_and_padding_is_finite():
    weight, time = np.linspace(0, 2, 200), np.where(np.arange(200) == 7, np.nan, TIME + 3)
    given = [Recording(time, velocity=positions(), weight=weight), Recording(TIME[:50], velocity=positions()[:50])]
    batch = stack(iter(given), noise=0.001)
    assert (list(batch), batch["noise"]) == (["time", "velocity", "weight", "noise"], 0.001)
    assert_array_equal(batch["weight"], [weight * np.isfinite(time), np.arange(200) < 50])
    assert_allclose(batch["time"], [TIME, TIME.clip(max=0.49)], atol=1e-12)
    assert_array_equal(batch["velocity"][1], positions()[np.arange(200).clip(max=49)])


def test_a_jump_in_mid_turn_is_taken_out_unless_that_is_turned_off():
    turned = rotations().copy()
    turned[75:] = as_wxyz(as_rotation(turned[75:]) * Rotation.from_rotvec([0, 1.5, 0]))
    recording = Recording(TIME, rotation=turned)
    assert angle_between(stack(recording)["rotation"][0], rotations()).max() < 0.02
    assert_allclose(stack(recording, split_at_jumps=False)["rotation"][0], turned)


def test_a_recording_that_cannot_be_fitted_keeps_its_place_and_is_named(caplog):
    blank = Recording(TIME, position=np.full((200, 3), np.nan), name="blank")
    found = fit_batch(**stack([blank, Recording(TIME, position=positions())], samples=PADDED))
    assert (found.status.tolist(), found.count.tolist()) == ([Status.TOO_FEW_SAMPLES, Status.OK], [0, 3])
    assert "recordings[0] (blank): too few samples" in caplog.text


def moving(dims=3, time=TIME, **described):
    return Recording(time, position=positions()[:, :dims], **described)


@pytest.mark.parametrize(
    ("recordings", "options", "message"),
    [
        ([], {}, "no recordings"),
        ([moving(), TIME], {}, r"recordings\[1\] must be a jaxjerk.Recording"),
        ([moving(), moving(2, name="pen")], {}, r"3-D position and recordings\[1\] \(pen\) has 2-D"),
        ([moving(), moving(rotation=rotations())], {}, "same channels"),
        ([moving(), moving(unit="m"), moving(unit="mm")], {}, r"\[1\] has m and recordings\[2\] has mm"),
        ([moving(time=1000 * TIME)], {}, "no recording can be fitted.*unit of time"),
        ([moving()], {"samples": 199}, "at least 200"),
        ([moving()], {"samples": 10**12}, "past the limit"),
    ],
)
def test_what_cannot_be_stacked_is_explained(recordings, options, message):
    with pytest.raises(JaxJerkError, match=message):
        stack(recordings, **options)
