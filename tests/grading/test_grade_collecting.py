"""Who handed in what."""

import os
import re
import zipfile

import pytest
from students import write

from slr.base.errors import InputError
from slr.grading.handed_in import files as folders
from slr.grading.handed_in import submissions
from slr.grading.questions.assignment import Task


def zipped(path, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


TASKS = (Task("f", {"slope": 1}, "f"), Task("g", {"slope": 1}, "g"))
F, G = "def f(x, y): ...", "def g(x, y): ..."


def collected(path):
    """Each student's newest code."""
    found, *_ = submissions.collect(path, TASKS, ignore=[])
    return {
        s.student + s.id: s.programs[0].source.code if s.programs else "".join(s.problems)
        for s in found
    }


def counts(path, students_at=None):
    found, *_ = submissions.collect(path, TASKS, [], students_at)
    return {s.student: len(s.programs) for s in found}


@pytest.mark.parametrize("wrapper", ["", "submissions/"])
def test_canvas(tmp_path, wrapper):
    files = {
        "ada_11_905_hw 3-10.py": "tenth",
        "ada_11_901_hw 3.py": "first",
        "ada_11_902_hw 3-2.py": "second",
        "bo_LATE_12_903_hw_3.R": "late",
        "cy_13_904_draft.py": "old",
        "cy_13_906_final.py": "new",
        "cy_14_907_hw.py": "namesake",
        "di_15_908_hw.pdf": "",
        "__MACOSX/._ada_11_901_hw 3.py": "",
    }
    assert collected(zipped(tmp_path / "s.zip", {wrapper + k: v for k, v in files.items()})) == {
        "ada11": "tenth",
        "bo12": "late",
        "cy13": "new",
        "cy14": "namesake",
        "di15": "",
    }


def test_moodle(tmp_path):
    inner = zipped(tmp_path / "inner.zip", {"work/hw.py": "zipped"}).read_bytes()
    files = {
        "Zoe\u0308 A_1_assignsubmission_file_/hw.py": "def regress(): ...",
        "B B_2_assignsubmission_file/hw.R": "folder",
        "C_3_assignsubmission_file_hw.py": "flat",
        "D_4_assignsubmission_file_/hw.zip": inner,
        "E_5_assignsubmission_file_/hw.ipynb": "{",
    }
    assert collected(zipped(tmp_path / "s.zip", files)) == {
        "Zoë A1": "def regress(): ...",
        "B B2": "folder",
        "C3": "flat",
        "D4": "zipped",
        "E5": "hw.ipynb cannot be read: it is not a Jupyter notebook",
    }


def test_folder(tmp_path):
    write(tmp_path, {"ada.py": "a", "bo/hw.py": "b", "data.csv": "", ".hidden.py": ""})
    (tmp_path / "cy").mkdir()
    (tmp_path / "di.py").symlink_to(tmp_path / "ada.py")
    found = collected(tmp_path)
    assert list(found) == ["ada", "bo", "cy", "di"] and "link" in found["di"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("stat_101_3_aa.py stat_101_3_bb.py", {"stat_101_3_aa": 1, "stat_101_3_bb": 1}),
        ("stat_101_3_aa.py stat_101_4_bb.py", {"stat_101_3_aa": 1, "stat_101_4_bb": 1}),
        ("hw_2024_01_aa.py hw_2024_02_bb.py", {"hw_2024_01_aa": 1, "hw_2024_02_bb": 1}),
        ("aa/hw_1_2024_final.py bb/hw_1_2024_final.py", {"aa": 1, "bb": 1}),
        ("aa/hw_1_2024_final.py bb/hw.py", {"aa": 1, "bb": 1}),
        ("anon_12345_501_a.py LATE_anon_Qr7Tk_502_a.py", {"anon_12345": 1, "anon_Qr7Tk": 1}),
        ("aa_1_501_hw-1.py aa_1_502_hw-2.py bb_2_text.html", {"aa": 2, "bb": 0}),
        ("mon/aa_1_501_hw.py tue/bb_2_502_hw.py tue/cc.py", {"aa": 1, "bb": 1, "cc": 1}),
        ("hw3/aa.py hw3/bb.py roster.csv README.md data/a.csv", {"aa": 1, "bb": 1}),
        ("stats/aa.py stats/bb.py marks.xlsx", {"aa": 1, "bb": 1}),
        ("submissions/hw3/aa/hw.py submissions/hw3/bb/hw.py", {"aa": 1, "bb": 1}),
        ("export/submission_101/hw.py export/hw_102.py", {"submission_101": 1, "hw_102": 1}),
        ("submission1/line.py submission2/line.py", {"submission1": 1, "submission2": 1}),
        ("hw3/answer1.py hw3/answer2.py", {"answer1": 1, "answer2": 1}),
        ("aa/fit.py aa/band.py bb/fit.py bb/band.py", {"aa": 2, "bb": 2}),
        ("hw_3_2024_aa.py", {"hw_3_2024_aa": 1}),
        ("aa/hw.py", {"aa": 1}),
        ("aa/draft.py aa/final.py", {"aa": 2}),
        ("aa/hw_1_2024_10_final.py bb/hw.py", {"aa": 1, "bb": 1}),
        ("aa.py bb.py cc/cc_hw.py", {"aa": 1, "bb": 1, "cc": 1}),
        ("venv/hw.py renv/hw.py", {"venv": 1, "renv": 1}),
        ("aa/q1/hw.py aa/q2/hw.py bb/hw.py", {"aa": 2, "bb": 1}),
        ("aa.py aa.R aa/hw.py aa.pdf bb.pdf", {"aa": 3, "bb": 0}),
        ("group1/line.py group2/line.py", {"group1": 1, "group2": 1}),
    ],
)
def test_layouts(tmp_path, files, expected):
    assert counts(zipped(tmp_path / "in.zip", dict.fromkeys(files.split(), F))) == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ("mon/aa.py mon/bb.py tue/cc.py", "--students-at 1 .* --students-at 2"),
        ("mon/aa/hw.py mon/bb/hw.py tue/cc/hw.py tue/dd/hw.py", "--students-at 2"),
        ("sec1/aa.py sec2/aa.py sec2/bb.py", "--students-at 2"),
        ("aa/hw.py bb/hw.py late/cc.py late/dd.py", "'late' may be one student"),
        ("aa.py bb.py late/cc.py", "--students-at 2"),
        ("aa/hw.py bb/hw.py late/cc/hw.py", "--students-at 2"),
        ("aa/one.py aa/two.py bb/hw.py", "--students-at 1"),
        ("course/hw3/aa/hw.py course/hw3/bb/hw.py", "--students-at 1 .* --students-at 3"),
        ("mon/hw3/aa.py mon/hw3/bb.py tue/hw3/cc.py", "--students-at 1 .* --students-at 3"),
        ("aa_150_160_170_hw.py bb_140_161_hw.py", "user 150, or from user 160"),
        ("lab_2_101_102_hw.py aa_1_100_hw.py", "user 2, or from user 101"),
        ("stat_101_20231_aa.py stat_101_20232_bb.py", "one Canvas student's"),
    ],
)
def test_ambiguous_layouts_are_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        counts(zipped(tmp_path / "in.zip", dict.fromkeys(files.split(), F)))


def test_the_option_settles_a_layout(tmp_path):
    write(tmp_path, dict.fromkeys(["mon/aa.py", "mon/bb.py", "tue/cc.py"], F))
    assert counts(tmp_path, 1) == {"mon": 2, "tue": 1}
    assert counts(tmp_path, 2) == {"aa": 1, "bb": 1, "cc": 1}
    with pytest.raises(InputError, match="one student's or two"):
        counts(write(tmp_path, {"tue/aa.py": F}), 2)


def owners(folder, names):
    found, *_ = submissions.collect(zipped(folder / "in.zip", dict.fromkeys(names, F)), TASKS, [])
    return " ".join(f"{each.student}:{each.id}" for each in found)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("lab_1_11_901_hw.py lab_2_12_902_hw.py", "lab_1:11 lab_2:12"),
        ("lab1_11_901_hw.py project2_12_902_hw.py", "lab1:11 project2:12"),
        ("mon_1_11_901_hw.py tue_1_12_902_hw.py", "mon_1:11 tue_1:12"),
        ("lab_2_12_902_hw.py owls_11_901_hw.py", "lab_2:12 owls:11"),
        ("lab_02_12_902_hw.py 2_lab_11_901_hw.py", "2_lab:11 lab_02:12"),
        ("lab_2_101_102_hw.py bb_2_100_hw.py", "bb:2 lab_2:101"),
        ("lab_2_12_901_hw.py lab_2_12_902_plots.py", "lab_2:12"),
        ("lab_2_LATE_12_902_hw.py", "lab_2:12"),
        ("lab_2_12_text.html", "lab_2:12"),
        ("team_2024_12_90002_3_hw.py owls_11_90001_hw.py", "owls:11 team_2024:12"),
        # Students whose own file names start with a number.
        ("aa_11_901_2024_hw.py bb_12_902_hw.py", "aa:11 bb:12"),
        ("aa_11_901_2024_hw.py bb_12_902_2024_hw.py", "aa:11 bb:12"),
        ("aa_11_901_1_hw.py aa_11_902_2_hw.py", "aa:11"),
        ("aa_11_901_903_hw.py aa_11_902_hw.py", "aa:11"),
        ("aa_5011_23000001_20231234_hw.py bb_5012_23000002_hw.py", "aa:5011 bb:5012"),
    ],
)
def test_canvas_groups(tmp_path, files, expected):
    assert owners(tmp_path, files.split()) == expected


def test_the_names_that_a_refusal_offers_settle_it(tmp_path):
    with pytest.raises(InputError) as refusal:
        owners(tmp_path, ["owls_2_120_345_hw.py"])
    _, first, second = re.findall(r"\S+\.py", str(refusal.value))
    assert (owners(tmp_path, [first]), owners(tmp_path, [second])) == ("owls:2", "owls2:120")
    assert counts(zipped(tmp_path / "in.zip", {"a_2_120_345_b.py": F}), 1) == {"a_2_120_345_b": 1}


def test_lateness_and_time(tmp_path):
    names = ["aa_LATE_1_501_hw.py", "bb_2_502_hw.py", "bb_2_503_notes.txt"]
    write(tmp_path, dict.fromkeys(names, F))
    for name, time in zip(names, (100, 300, 200)):
        os.utime(tmp_path / name, (time, time))
    found, _ = submissions.collect(tmp_path, TASKS, [])
    assert [each.is_late for each in found] == [True, False]
    assert [each.modified for each in found] == [100, 300]


@pytest.mark.parametrize("pack", [write, lambda folder, files: zipped(folder / "in.zip", files)])
@pytest.mark.parametrize(
    ("marker", "packages"),
    [
        ("aa/stats/pyvenv.cfg", "aa/stats/lib/python3.12/site-packages"),
        ("aa/pyvenv.cfg", "aa/Lib/site-packages"),
        ("mine/pyvenv.cfg", "mine/lib"),
        ("aa/e/conda-meta/history", "aa/e/pkgs"),
        ("aa/renv/activate.R", "aa/renv/library/R-4.4"),
        ("aa/renv.lock", "aa/renv/staging"),
        ("aa/libs/car/DESCRIPTION", "aa/libs/car/Meta"),
    ],
)
def test_an_environment_is_nobodys_code(tmp_path, monkeypatch, pack, marker, packages):
    monkeypatch.setattr(folders, "MOST_FILES", 20)
    files = {"aa/hw.py": F, "aa/src/util.py": "", "bb/hw.py": F, marker: ""}
    files |= {f"{packages}/m{letter * 2}.py": F for letter in "abcdefghijklmnopqrstuvwxyz"}
    assert counts(pack(tmp_path, files)) == {"aa": 2, "bb": 1}


def test_one_students_own_folder_or_zip(tmp_path):
    assert counts(write(tmp_path / "ada", {"q1.py": F, "q2.py": G})) == {"ada": 2}
    assert counts(zipped(tmp_path / "a.zip", {"bo/line.py": F, "bo/band.py": G})) == {"bo": 2}


def test_zips_of_zips(tmp_path):
    own = zipped(tmp_path / "own.zip", {"hw.py": F}).read_bytes()
    canvas = zipped(tmp_path / "c.zip", {"aa_1_501_hw.zip": own, "bb_2_502_hw.py": F}).read_bytes()
    files = {"monday.zip": canvas, "cc.zip": own, "dd.zip": "damaged"}
    assert counts(zipped(tmp_path / "in.zip", files)) == {"aa": 1, "bb": 1, "cc": 1, "dd": 0}


def test_zip_entries_neither_escape_nor_swell(tmp_path, monkeypatch):
    monkeypatch.setattr(submissions, "FILE_BYTES", 1000)
    files = {"../up.py": "up", "big.py": " " * 10**6}
    assert collected(zipped(tmp_path / "s.zip", files)) == {
        "up": "up",
        "big": "big.py cannot be read: it is too large",
    }
    assert "deflate" in collected(zipped(tmp_path / "s.zip", files, zipfile.ZIP_BZIP2))["big"]
    assert [path.name for path in tmp_path.iterdir()] == ["s.zip"]
    assert not (tmp_path.parent / "up.py").exists()


def test_nothing_to_grade(tmp_path):
    with pytest.raises(InputError, match="no submissions"):
        collected(tmp_path)
    for name in ("absent", "broken.zip"):
        with pytest.raises(InputError, match="Cannot read the submissions"):
            collected(write(tmp_path, {"broken.zip": "PK"}) / name)
