"""Who handed in what."""

import zipfile

import pytest
from students import write

from slr.checking.grading import submissions
from slr.support.errors import InputError


def zipped(path, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def collected(path):
    found = submissions.collect(path, ["regress"], ignore=[])
    return {s.student: s.source.cells[0][1] if s.source else s.problem for s in found}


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
        "ada": "tenth",
        "bo": "late",
        "cy (13)": "new",
        "cy (14)": "namesake",
        "di": "no .py, .ipynb, .R or .Rmd file was handed in",
    }


def test_moodle(tmp_path):
    inner = zipped(tmp_path / "inner.zip", {"work/hw.py": "zipped"}).read_bytes()
    files = {
        "Zoe\u0308 A_1_assignsubmission_file_/hw.py": "def regress(): ...",
        "Zoe\u0308 A_1_assignsubmission_file_/plots.py": "other",
        "B B_2_assignsubmission_file/hw.R": "folder",
        "C_3_assignsubmission_file_hw.py": "flat",
        "D_4_assignsubmission_file_/hw.zip": inner,
        "E_5_assignsubmission_file_/hw.ipynb": "{",
    }
    assert collected(zipped(tmp_path / "s.zip", files)) == {
        "Zoë A": "def regress(): ...",
        "B B": "folder",
        "C": "flat",
        "D": "zipped",
        "E": "hw.ipynb cannot be read: it is not a Jupyter notebook",
    }


def test_folder(tmp_path):
    write(tmp_path, {"ada.py": "a", "bo/hw.py": "b", "data.csv": "", ".hidden.py": ""})
    (tmp_path / "cy").mkdir()
    (tmp_path / "di.py").symlink_to(tmp_path / "ada.py")
    found = collected(tmp_path)
    assert list(found) == ["ada", "bo", "cy", "di"] and "link" in found["di"]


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
