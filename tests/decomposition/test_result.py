import json

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import DATA, TIME, assert_finds, assert_same_trees, positions, rotations

from jaxjerk import JaxJerkError, Recording, decompose, load, objective

LABELS = {"name": "右手 =1", "unit": "m", "frame": "left-handed, y up"}


@pytest.fixture(scope="module")
def fit():
    return decompose(Recording(5 + TIME, position=positions(), rotation=rotations(), **LABELS), tolerance=0.002)


def test_a_fit_prints_as_a_short_table(fit):
    head, columns, *rows = str(fit).splitlines()
    assert head.startswith("右手 =1: 3 submovements in 1.99 s; RMS error 0.0008")
    assert head.endswith("°, within the tolerance")
    assert columns.split() == ["onset", "duration", "amplitude", "angle", "probability"]
    assert [float(row.split()[0]) for row in rows] == pytest.approx(fit.onset, abs=5e-4)


def test_a_fit_is_evaluated_at_times_of_any_shape_and_order(fit):
    time = np.array([[6.3, 5.6], [np.nan, -np.inf]])
    assert fit.position(5.6).shape == (3,)
    assert fit.rotation([]).shape == (0, 4)
    assert fit.position(time).dtype == fit.onset.dtype == np.float64
    assert_allclose(fit.position(time), fit.model.position(time - 5), atol=1e-6)
    assert_allclose(fit.rotation(time), fit.model.rotation(time - 5), atol=1e-6)


def test_a_missing_channel_is_named():
    with pytest.raises(JaxJerkError, match="no rotation"):
        decompose(Recording(TIME, position=positions())).angular_velocity(1.0)


@pytest.mark.parametrize(
    "recording",
    [
        Recording(1.75e9 + TIME + 9 * (TIME > 1.6), position=positions(), rotation=rotations(), **LABELS),
        Recording(TIME, rotation=rotations()),
        Recording(TIME, velocity=np.zeros((200, 3))),
    ],
)
@pytest.mark.parametrize("motion", ["auto", "human"])
def test_a_saved_fit_loads_exactly(tmp_path, recording, motion):
    fit = decompose(recording, motion=motion, spacing=np.float32(0.125), duration=[0.1, 1])
    fit.save(tmp_path / "fit.json")
    loaded = load(tmp_path / "fit.json")
    assert {**vars(loaded), "segments": None} == {**vars(fit), "segments": None}
    assert_same_trees(*([vars(part) | {"assess": part.assessment} for part in one.segments] for one in (loaded, fit)))
    assert [path.name for path in tmp_path.iterdir()] == ["fit.json"]


def test_format_version_1_still_opens():
    fit = load(DATA / "fit-v1.json")
    assert_finds(fit)
    assert (fit.name, fit.unit, fit.met_tolerance, len(fit.segments)) == ("hand", "m", True, 2)
    assert fit.source["track"] == "hand"
    assert (fit.motion, fit.options.motion, fit.converged) == ("exact", "exact", None)
    assert_allclose(fit.position(TIME), positions(), atol=0.003)


def test_stored_chances_open_and_a_result_from_before_them_has_none():
    fit, earlier = load(DATA / "fit-v1-chances.json"), load(DATA / "fit-v1-human.json")
    stored = json.loads((DATA / "fit-v1-chances.json").read_text())["segments"][0]["chances"]
    assert fit.to_frame().probability.tolist() == stored["probability"]
    assert fit.measures().expected_count == pytest.approx(3 - sum(stored["surplus"]) + sum(stored["merged"]))
    assert earlier.to_frame()[["probability", "expected_count"]].isna().all(axis=None)
    assert (fit.options.misfit, earlier.options.misfit) == (0.8, 1)


def test_a_stored_human_fit_still_opens_with_its_objective(x64):
    fit = load(DATA / "fit-v1-human.json")
    assert_finds(fit)
    assert (fit.motion, fit.converged) == ("human", True)
    samples = fit.samples(Recording(TIME, position=positions(), rotation=rotations()))
    cost = jax.jit(lambda shift: objective(fit.model._replace(onset=fit.model.onset + shift), samples, fit.weights))
    assert cost(0.0) < min(cost(-1e-3), cost(1e-3))


def test_weights_too_large_to_add_up_count_as_their_ratios():
    fit = decompose(Recording(TIME, position=positions(), weight=np.full(200, 1e308)))
    assert fit.rms == pytest.approx(decompose(Recording(TIME, position=positions())).rms)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda document: document.update(version=2), "format version 2"),
        (lambda document: document.pop("format"), "not a jaxjerk fit"),
        (lambda document: document.pop("options"), "lacks 'options'"),
        (lambda document: document.update(segments=[]), "no segments"),
        (lambda document: document["segments"][0]["model"]["rotvec"].pop(), "rotvec must be numbers of shape"),
        (
            lambda document: document["segments"][0]["model"].update(duration=[1, None, 1]),
            "duration.1 should be a",
        ),
    ],
)
def test_a_damaged_file_is_refused_by_name(tmp_path, damage, message):
    document = json.loads((DATA / "fit-v1.json").read_text())
    damage(document)
    (tmp_path / "bad.json").write_text(json.dumps(document))
    with pytest.raises(JaxJerkError, match=f"bad.json.*{message}"):
        load(tmp_path / "bad.json")


def test_files_that_cannot_be_read_or_written(tmp_path, fit):
    (tmp_path / "cut.json").write_bytes((DATA / "fit-v1.json").read_bytes()[:300])
    for name, message in (("cut.json", "damaged"), ("absent.json", "cannot read")):
        with pytest.raises(JaxJerkError, match=message):
            load(tmp_path / name)
    with pytest.raises(JaxJerkError, match="cannot write"):
        fit.save(tmp_path / "absent" / "fit.json")
