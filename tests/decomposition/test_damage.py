"""A stored result with one field changed is either refused by name, or loads as it stands and works everywhere."""

import json
import re
from functools import reduce
from operator import getitem

import pytest
from support import DATA

import jaxjerk
from jaxjerk.decomposition.result.document import as_json
from jaxjerk.io.writing.tables import measures_table, submovements_table

NAMES = ["fit-v1.json", "fit-v1-human.json", "fit-v1-chances.json", "written-by-0.2/fit/s1.hand_1.json"]
OF_EACH_KIND = [True, 7, "7", [1], {"a": 1}]
ODD = [None, -1, 0, 2.5, 10**400, 1e308, float("nan"), "", "text", [], [[]], ["x"], [None], {}]
# The other keys of a source may hold anything, and `motion` follows from the options and the weights.
CHECKED_SOURCE_KEYS = {"file", "path", "track", "read", "channels", "axes"}
ABSENT = object()


def places(value, path=()):
    """Yield the path and the content of every value, but only of the first and the last of a list."""
    if path:
        yield path, value
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else sorted({0, len(value) - 1} if value else []):
            yield from places(value[key], (*path, key))


def kind(value):
    return float if type(value) is int else type(value)


@pytest.fixture(params=NAMES)
def document(request):
    return json.loads((DATA / request.param).read_text())


@pytest.fixture
def loaded_with(document, tmp_path):
    """Return the fit with one value of its file replaced, or else the message that refuses it."""
    text, file = json.dumps(document), tmp_path / "fit.json"

    def loaded_with(path, value):
        changed = json.loads(text)
        parent = reduce(getitem, path[:-1], changed)
        parent.pop(path[-1]) if value is ABSENT else parent.__setitem__(path[-1], value)
        file.write_text(json.dumps(changed))
        try:
            return jaxjerk.load(file)
        except jaxjerk.JaxJerkError as error:
            assert str(error).startswith(f"{file} ")  # noqa: PT017
            return str(error).removeprefix(f"{file} ")

    return loaded_with


def kept(fit, path):
    return reduce(getitem, path, json.loads(as_json(fit)))


def test_a_wrong_type_in_any_field_is_refused_with_the_name_of_that_field(document, loaded_with):
    for path, old in places(document):
        is_free = path[0] == "source" and len(path) > 1 and (len(path) > 2 or path[1] not in CHECKED_SOURCE_KEYS)
        if old is None or is_free or path == ("format",):
            continue
        name = next(key for key in reversed(path) if isinstance(key, str))
        allowed = {float, list} if path[-1] == "tempo" else {kind(old)}  # A tempo that drifts is a list.
        for wrong in (value for value in OF_EACH_KIND if kind(value) not in allowed):
            message = loaded_with(path, wrong)
            assert isinstance(message, str), (path, wrong)
            assert name in message, (path, wrong)


def test_a_list_of_the_wrong_length_is_refused(document, loaded_with):
    bound = {"model", "error_by_count", "standard_errors", "squares", "bounds", "chances"}
    lists = [(path, old) for path, old in places(document) if old and isinstance(old, list) and bound & {*path}]
    assert len(lists) >= 12
    for path, old in lists:
        for wrong in (old[:-1], old + old[-1:]):
            assert re.search("of shape|lacks|at most|at least|same channels", str(loaded_with(path, wrong))), path


def test_another_sound_value_in_any_field_is_loaded_and_stored_again(document, loaded_with):
    changes = {path: old * 0.99 for path, old in places(document) if type(old) is float}
    changes |= {("name",): "\udcff 右手", ("unit",): None, ("fitted_velocity",): True, ("report", "total"): 10**9}
    assert len(changes) > 30
    for path, value in changes.items():
        assert kept(loaded_with(path, value), path) == value, path


def test_keys_that_a_later_release_adds_are_passed_over(document, loaded_with):
    unchanged = as_json(loaded_with(("name",), document["name"]))
    for path in [(), ("report",), ("segments", 0), ("segments", 0, "model"), ("segments", 0, "weights")]:
        assert as_json(loaded_with((*path, "later"), [1])) == unchanged


@pytest.mark.parametrize("document", NAMES[:2], indirect=True)
def test_an_odd_value_in_any_field_is_refused_or_gives_a_fit_that_works(document, loaded_with, tmp_path):
    outcomes = []
    for path, _ in places(document):
        for value in [*ODD, ABSENT]:
            outcomes.append(fit := loaded_with(path, value))
            if not isinstance(fit, str):
                try:
                    str(fit), as_json(fit), jaxjerk.export(fit, tmp_path / "goals.json")
                    if "file" in (fit.source or {}):
                        measures_table([fit]), submovements_table([fit])
                except jaxjerk.JaxJerkError:
                    pass  # Not every fit can be exported.
                except Exception as error:
                    raise AssertionError((path, value)) from error
    assert {type(outcome) for outcome in outcomes} == {str, jaxjerk.Fit}


@pytest.mark.parametrize("document", NAMES[1:2], indirect=True)
@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("segments", 0, "weights"), 7, "segments.0.weights should be a valid dictionary, not 7"),
        (("segments", 0, "weights", "misfit", "row"), ABSENT, "it lacks 'segments.0.weights.misfit.row'"),
        (("segments", 0, "model", "duration", 1), 0, "segments.0.model.duration.1 should be greater than 0, not 0"),
        (("segments", 0, "model", "onset", 0), 9, "a segment must start before its end, and have its onsets in order"),
        (("segments", 0, "rows"), [], "segments.0.rows should have at least 1 item, not []"),
        (("segments", 0, "pace"), 0, "segments.0.pace should be greater than 0, not 0"),
        (("report", "total"), 199, "rows must be runs of indices below the total of 199, in order"),
        (("rms",), 1e200, "rms should be less than or equal to 1e+150, not 1e+200"),
        (("rms",), None, "it must have an rms with a displacement, and a rotation_rms with a rotvec"),
        (("source", "axes"), "xy", "axes must be 3 of the letters x, y and z"),
    ],
)
def test_the_message_says_where_and_what(loaded_with, path, value, message):
    assert loaded_with(path, value) == f"is damaged: {message}"


@pytest.mark.parametrize("document", NAMES[2:3], indirect=True)
def test_chances_are_refused_unless_they_are_probabilities_or_absent(loaded_with):
    chances = ("segments", 0, "chances")
    assert loaded_with((*chances, "merged"), ABSENT) == "is damaged: it lacks 'segments.0.chances.merged'"
    for name in ("probability", "surplus", "merged"):
        for value in ODD:
            if isinstance(fit := loaded_with((*chances, name, 0), value), str):
                assert f"chances.{name}.0" in fit
            else:
                assert (value, fit.count_probabilities.sum()) == (0, pytest.approx(1))
    assert [loaded_with(chances, value).has_probabilities for value in (None, ABSENT)] == [False, False]
