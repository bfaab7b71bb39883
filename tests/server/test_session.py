import base64
import json
from dataclasses import replace

import numpy as np
import pytest
from made_fits import REACH, made_fit
from numpy.testing import assert_allclose
from support import DATA, TIME, positions

import jaxjerk
from jaxjerk.server import session

STILL = {"time": TIME.tolist(), "position": [[1, 2, 3]] * len(TIME)}
LOST = REACH._replace(start_position=np.full(3, np.nan))


def ask(server=None, /, **fields):
    return json.loads(json.dumps((server or session.Session()).answer(json.dumps(fields).encode()), allow_nan=False))


def packed(values):
    return base64.b64encode(np.asarray(values, "<f8").tobytes()).decode()


def test_lists_and_base64_get_the_librarys_answer(tmp_path):
    position = positions()
    position[50] = np.nan
    fit = jaxjerk.decompose(jaxjerk.Recording(TIME, position=position, name="pen", unit="m"))
    jaxjerk.export(fit, tmp_path / "goals.json")
    fit.save(tmp_path / "fit.json")
    rows = [[None] * 3 if np.isnan(row).any() else row for row in position.tolist()]
    for time, values in ((TIME.tolist(), rows), (packed(TIME), packed(position))):
        answer = ask(id=7, op="decompose", time=time, position=values, name="pen", unit="m", result=True)
        assert (answer["id"], answer["rms"], answer["rotation_rms"]) == (7, fit.rms, None)
        assert (answer["motion"], answer["converged"]) == ("exact", True)
        assert [answer["track"]] == json.loads((tmp_path / "goals.json").read_text())["tracks"]
        assert answer["result"] == (tmp_path / "fit.json").read_text()


def test_a_stream_answers_as_the_librarys_does_on_a_clock_since_1970():
    server, stream, time = session.Session(), jaxjerk.Stream(dims=3, delay=0.4), 1.75e9 + TIME
    number = ask(server, op="open", options={"delay": 0.4})["stream"]
    for rows in np.split(np.arange(200), 8):
        update = stream.push(time[rows], positions()[rows])
        answer = ask(server, op="push", stream=number, time=packed(time[rows]), position=packed(positions()[rows]))
        for name in ("final", "pending"):
            (segment,), model = answer[name]["segments"], getattr(update, name)
            completions = [segment["start"] + goal["completion"] for goal in segment["goals"]]
            assert_allclose(completions, model.onset + model.duration, atol=1e-6, rtol=0)
        assert_allclose([segment, *segment["goals"]][-1]["position"], update.end_position, atol=1e-12)
    assert len(ask(server, op="close", stream=number)["track"]["segments"][0]["goals"]) == len(stream.close().onset)
    assert "is not open" in ask(server, op="discard", stream=number)["error"]["message"]


@pytest.mark.slow
def test_a_prediction_is_the_librarys_in_three_dimensions_and_has_no_infinity():
    server, stream, path = session.Session(), jaxjerk.Stream(dims=2), positions()[:45, :2]
    number = ask(server, op="open", dims=2)["stream"]
    for rows in (slice(1), slice(1, 45)):
        stream.push(TIME[rows], path[rows])
        ask(server, op="push", stream=number, time=packed(TIME[rows]), position=packed(path[rows]))
        answer = ask(server, op="predict", stream=number, time=0.5, coverage=0.5)
        expected = stream.predict(0.5, 0.5)
        assert answer["position"] == [[*expected.position, 0]]
        assert answer["position_radius"] == [None if rows.stop == 1 else expected.position_radius]
        assert (answer["rotation"], answer["rotation_radius"]) == (None, None)
    for fields in ({"time": [None]}, {"time": [0.1]}, {"time": [1], "coverage": "high"}):
        assert ask(server, op="predict", stream=number, **fields)["error"]["kind"] == "OptionError"


def test_the_conversation_of_version_1_still_holds():
    def shape(value):
        if isinstance(value, dict):
            return {key: shape(part) for key, part in value.items()}
        return list(map(shape, value)) if isinstance(value, list) else type(value)

    server, (greeting, *lines) = session.Session(), (DATA / "serve-v1.jsonl").read_text().splitlines()
    assert server.greeting() | {"jaxjerk": "0.1.0"} == json.loads(greeting)
    for request, answer in zip(lines[::2], lines[1::2], strict=True):
        found, expected = shape(ask(server, **json.loads(request))), shape(json.loads(answer))
        assert {key: found[key] for key in expected} == expected  # an answer may gain fields


@pytest.mark.parametrize(
    ("fields", "kind", "message"),
    [
        ({"op": "fit"}, "RequestError", "op must be one of decompose"),
        ({"op": ["decompose"]}, "RequestError", "op must be text"),
        ({"op": "decompose", **STILL, "positions": []}, "RequestError", "no field 'positions'"),
        ({"op": "decompose", **STILL, "time": "not base64"}, "RequestError", "time must be an array"),
        ({"op": "decompose", **STILL, "position": [[1], [2, 3]]}, "RequestError", "position must be an array"),
        ({"op": "decompose", **STILL, "position": packed([1, 2])}, "RequestError", "do not make a row for each"),
        ({"op": "decompose", **STILL, "position": [[0] * 4] * 200}, "OptionError", "4 dimensions"),
        ({"op": "decompose", **STILL, "options": {"count": -1}}, "OptionError", "count must be"),
        ({"op": "decompose", **STILL, "time": TIME[::-1].tolist()}, "RecordingError", "backwards"),
        ({"op": "open", "options": {"dims": 2}}, "RequestError", "dims is not an option"),
        ({"op": "open", "dims": 0}, "OptionError", "dims must be"),
        ({"op": "push", "stream": 4, **STILL}, "RequestError", "stream 4 is not open"),
    ],
)
def test_a_bad_request_is_answered_with_its_fault(fields, kind, message):
    answer = ask(id=3, **fields)
    assert (answer["id"], answer["error"]["kind"]) == (3, kind)
    assert message in answer["error"]["message"]


@pytest.mark.parametrize("result", [False, True])
@pytest.mark.parametrize("fit", [replace(made_fit(), rms=np.inf), made_fit((0.0, 2.0, LOST))])
def test_a_number_that_json_lacks_is_an_error(fit, result, monkeypatch):
    monkeypatch.setattr(session, "decompose", lambda recording: fit)
    error = ask(op="decompose", **STILL, result=result)["error"]
    assert (error["kind"], "not finite" in error["message"]) == ("RecordingError", True)


def test_a_bug_is_an_answer_too(monkeypatch, capsys):
    monkeypatch.setattr(session, "decompose", lambda recording: 1 / 0)
    assert ask(op="decompose", **STILL)["error"]["kind"] == "InternalError"
    assert "ZeroDivisionError" in capsys.readouterr().err
