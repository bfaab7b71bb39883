from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import jaxjerk
from jaxjerk import JaxJerkError

STUDY = "subject,trial,time_ms,x,go,phase\n" + "".join(
    f"{subject},{trial},{start + 100 * step},{step},{start + 200},{'wait' if step < 2 else 'reach'}\n"
    for subject, trial, start in (("007", 1, 5000), ("007", 2, 6000), ("NA", 1, 0))
    for step in range(5)
)
BOTH = {"trial_column": "subject,trial"}


def labels(recordings, name):
    return [recording.labels[name] for recording in recordings.values()]


def steps(recordings):
    return [recording.position[:, 0].tolist() for recording in recordings.values()]


def test_several_columns_split_trials_and_constant_ones_are_labels(read):
    recordings = read(STUDY, **BOTH)
    assert list(recordings) == ["log/007/1", "log/007/2", "log/NA/1"]
    assert recordings["log/007/2"].labels == {"subject": "007", "trial": "2", "go": "6200"}


def test_trials_whose_joined_names_are_equal_stay_apart(read):
    assert len(read("a,b,t,x\n1/2,3,0,1\n1,2/3,0,1\n", trial_column=["a", "b"])) == 2


def test_a_label_may_be_written_once_and_a_fixed_place_is_labels_too(read):
    hand = read("t,hand_x,goal_x,note,empty\n0,1,-0.5,=1+1,\n0.1,2,-0.5,,\n")["hand"]
    assert hand.labels == {"goal_x": "-0.5", "note": "=1+1"}


def test_a_dataframe_and_a_row_for_each_trial_have_labels(read):
    frame = pd.DataFrame({"t": [0, 0.1], "x": [1, 2], "block": [3.0, np.nan], "side": "left"})
    assert jaxjerk.read(frame)["track"].labels == {"block": "3", "side": "left"}
    recordings = read('who,n,x,time\nann,1,"[1, 2]","[0, 0.1]"\nbo,1,"[3, 4]","[0, 0.1]"\n', trial_column="who,n")
    assert (list(recordings), labels(recordings, "who")) == (["log/ann/1", "log/bo/1"], ["ann", "bo"])


@pytest.mark.parametrize(
    ("name", "pattern", "expected"),
    [
        ("s1/hard_07.csv", "{subject}/{condition}_{trial}.csv", {"subject": "s1", "condition": "hard", "trial": "07"}),
        ("s1/very_hard_07.csv", "{condition}_{trial:d}", {"condition": "very_hard", "trial": "07"}),
        ("s1/s1(a+)12.csv", r"{subject}\{subject}(a+){trial}.*", {"subject": "s1", "trial": "12"}),
        ("s1/very_hard_07.csv", "{condition}_{trial}.csv", "in two ways"),
        ("s1/hard.csv", "{condition}_{trial}.csv", "does not end like"),
        ("s1/hard.csv", "{condition.csv", "fields in braces"),
    ],
)
def test_labels_come_from_the_path(name, pattern, expected, tmp_path):
    (path := tmp_path / name).parent.mkdir()
    path.write_text("t,x\n0,1\n0.1,2\n")
    if isinstance(expected, str):
        with pytest.raises(JaxJerkError, match=expected):
            jaxjerk.read(path, name_pattern=pattern)
    else:
        assert jaxjerk.read(path, name_pattern=pattern)[path.stem].labels == expected


def test_a_path_that_contradicts_a_column_is_refused(read):
    with pytest.raises(JaxJerkError, match="subject is 'log' in its path, but '007' in its column"):
        read(STUDY, name_pattern="{subject}.csv", **BOTH)


@pytest.fixture
def sheet(tmp_path):
    def sheet(text, encoding="utf-8"):
        (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        return tmp_path / "sheet.csv"

    return sheet


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("subject,trial,kind\n007,1,é a\n007,2,NA\nNA,1,01\n", "utf-8"),
        ("Study 3, spring;;\r\n\r\nkind;Trial;SUBJECT;\r\né a;1,0;7;\r\n;;;\r\nNA;2;7;\r\n01;1;NA;", "utf-8-sig"),
        ('subject\ttrial\tkind\n"007"\t 1\té a \n007\t2.0\tNA\nNA\t1\t01\nNA\t1\t01\n', "utf-16"),
    ],
)
def test_a_sheet_is_joined_however_it_was_saved(read, sheet, text, encoding, caplog):
    recordings = read(STUDY, labels=sheet(text, encoding), **BOTH)
    assert (labels(recordings, "kind"), labels(recordings, "subject")) == (["é a", "NA", "01"], ["007", "007", "NA"])
    assert caplog.text == ""


def test_an_accent_matches_whether_or_not_it_is_a_character_of_its_own(read, sheet):
    recordings = read(STUDY.replace("NA", "Zoe\u0308"), labels=sheet("subject,age\n007,30\nZo\u00eb,40\n"), **BOTH)
    assert labels(recordings, "age") == ["30", "30", "40"]


def test_a_workbook_is_a_sheet_and_a_file_is_a_key(read, tmp_path):
    book = openpyxl.Workbook()
    for row in (["file", "group"], ["other.csv", "a"], ["log.csv", 2]):
        book.active.append(row)
    book.save(tmp_path / "sheet.xlsx")
    assert labels(read(STUDY, labels=tmp_path / "sheet.xlsx", **BOTH), "group") == ["2"] * 3


def test_trials_and_rows_with_no_partner_are_named(read, sheet, caplog):
    assert labels(read(STUDY, labels=sheet("subject,age\n007,30\n008,40\n"), **BOTH), "age") == ["30", "30", ""]
    assert "has the subject of log/NA/1" in caplog.text
    assert "row 3 (subject '008')" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("person,age\n007,30\n", "shares no column.*person, age.*subject"),
        ("subject,age\n007,30\n007,31\n", "rows 2 and 3 are both for subject '007'"),
        ("subject,age\n007,30,5\n", "row 2: 3 fields"),
        ("subject,age\n", "no rows"),
        ("", "shares no column"),
    ],
)
def test_a_bad_sheet_is_explained(read, sheet, text, message):
    with pytest.raises(JaxJerkError, match=message):
        read(STUDY, labels=sheet(text), **BOTH)


def test_keep_chooses_rows_and_trials(read, sheet):
    reaches = read(STUDY, keep=["phase=reach", "x<4"], **BOTH)
    assert (steps(reaches), labels(reaches, "phase")) == ([[2, 3]] * 3, ["reach"] * 3)
    assert steps(read(STUDY, keep=["x=0", "x=3.0", "subject!=NA"], **BOTH)) == [[0, 3]] * 2
    assert list(read(STUDY, labels=sheet("trial,valid\n1,FALSE\n2,TRUE\n"), keep="valid=true", **BOTH)) == ["log/007/2"]


@pytest.mark.parametrize(
    ("keep", "message"),
    [
        ("phase", "must be like"),
        ("grip>0", "no column or label 'grip'"),
        ("phase>0", "needs numbers, but phase holds 'wait'"),
        ("x>open('made','w')", "is not a number"),
        ("phase=rest", "no row has phase=rest"),
    ],
)
def test_a_bad_criterion_is_explained_and_never_run(read, keep, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(JaxJerkError, match=message):
        read(STUDY, keep=keep, **BOTH)
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"start": 0.1, "end": "0,3"}, [[1, 2, 3]] * 3),
        ({"end": -0.1}, [[0, 1, 2, 3]] * 3),
        ({"start": "go"}, [[2, 3, 4]] * 3),
        ({"start": "go", "crop_clock": "trial"}, [[2, 3, 4]]),
        ({"start": 5.3, "end": 6.1, "crop_clock": "file"}, [[3, 4], [0, 1]]),
    ],
)
def test_trials_are_cropped(read, options, expected):
    assert steps(read(STUDY, **BOTH, **options)) == expected


def test_a_label_may_state_its_unit_and_an_empty_one_leaves_its_trial_out(read, sheet, caplog):
    path = sheet("subject;rt_s\n007;0,1\nNA;\n")
    assert steps(read(STUDY, labels=path, end="rt_s", crop_clock="trial", **BOTH)) == [[0, 1]] * 2
    assert "log/NA/1 (its label is empty)" in caplog.text
    for start, message in (("late", "no label 'late'"), (9, "no samples from start to end")):
        with pytest.raises(JaxJerkError, match=message):
            read(STUDY, start=start, **BOTH)


def test_labels_that_look_alike_are_one(read, sheet, tmp_path):
    text = "who,t,x,task\nZo\u00eb,0,1,far left\nZoe\u0308,0.1,2,far\u00a0left\u200b\n"
    path = sheet("task,side\nfar\u00a0left,Zoe\u0308 s\n")
    ((name, recording),) = read(text, trial_column="who", labels=path).items()
    assert (name, recording.labels) == ("log/Zo\u00eb", {"who": "Zo\u00eb", "task": "far left", "side": "Zo\u00eb s"})
    (path := tmp_path / "Zoe\u0308.csv").write_text("t,pen_x\n0,1\n")
    assert jaxjerk.read(path, name_pattern="{who}.csv")["pen"].labels == {"who": "Zo\u00eb"}


def test_keep_tells_apart_labels_that_differ_in_their_leading_zeros(read):
    def subjects(names, keep):
        text = "subject,time,x\n" + "".join(f"{name},{time / 100},{time}\n" for name in names for time in (0, 1))
        return [one.labels["subject"] for one in read(text, trial_column="subject", keep=keep).values()]

    assert subjects(["007", "7", "8"], "subject=7") == ["7"]
    assert subjects(["007", "7", "8"], "subject=007") == ["007"]
    assert subjects(["007", "7", "8"], "subject!=7") == ["007", "8"]
    assert subjects(["007", "008"], "subject=7") == ["007"]
    with pytest.raises(JaxJerkError, match="could mean any of"):
        subjects(["007", "07"], "subject=7")
