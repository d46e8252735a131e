"""The results folder: nothing that a person wrote is lost, and nothing is mixed in."""

from pathlib import Path

import pytest
from students import ONE_TASK, SLOPE, grade, write

from slr.base.errors import InputError
from slr.grading import command

WRONG = "def regress(x, y): return y[0]"


class Course:
    def __init__(self, folder):
        self.folder, self.out, self.runs = folder, folder / "results", 0

    def grade(self, files, assignment=ONE_TASK, *options):
        self.runs += 1
        source = write(self.folder / f"class{self.runs}", files)
        rows = grade(self.folder, assignment, source, "--no-sandbox", *options)
        return {name: row["score"] for name, row in rows.items()}

    def refuses(self, message, *arguments):
        before = self.snapshot()
        with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match=message):
            patch.setattr(command, "grade", None)  # the class must not be run
            self.grade(*arguments)
        assert self.snapshot() == before

    def snapshot(self):
        return {path: path.read_bytes() for path in self.out.rglob("*") if path.is_file()}

    def read(self, name):
        return (self.out / name).read_text("utf-8")

    def edit(self, name, old, new):
        assert old in self.read(name)
        write(self.out, {name: self.read(name).replace(old, new)})


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path)
    assert course.grade({"ada.py": SLOPE, "cy.py": WRONG}) == {"ada": "1", "cy": "0"}
    return course


def test_late_work_and_regrading(course):
    assert list(course.grade({"bo.py": SLOPE})) == ["ada", "bo", "cy"]
    assert course.grade({"cy.py": SLOPE}) == {"ada": "1", "bo": "1", "cy": "1"}
    assert "3 of 3 submissions scored, mean 1 of 1" in course.read("summary.txt")
    assert not list(course.out.rglob("*~*"))


@pytest.mark.parametrize("has_record", [True, False])
def test_edits_survive_and_are_listed(course, has_record):
    if not has_record:
        (course.out / ".slr-record.json").unlink()
    course.edit("grades.csv", "cy,0,", "cy,0.5,")
    course.edit("feedback/cy.txt", "Graded by", "See me.\nGraded by")
    course.edit("summary.txt", "scored", "scored (a good week)")
    assert course.grade({"bo.py": SLOPE}) == {"ada": "1", "bo": "1", "cy": "0.5"}
    assert course.grade({"ada.py": WRONG, "cy.py": SLOPE}) == {"ada": "0", "bo": "1", "cy": "0.5"}
    assert "See me." in course.read("feedback/cy.txt")
    assert "Score: 1 of 1" in course.read("feedback/cy~new.txt")
    theirs, ours = ("summary", "summary~new") if has_record else ("summary~old", "summary")
    assert "a good week" in course.read(f"{theirs}.txt")
    assert "cy: score is '0.5', where slr gives '1'" in course.read(f"{ours}.txt")
    assert "cy~new.txt" in course.read(f"{ours}.txt")


def test_a_spreadsheets_style_and_columns_are_kept(course):
    saved = (
        '\ufeffstudent;note;score;max_score;status;mistakes;open\r\ncy;"ill";0,0;1;graded;;0\r\n'
    )
    saved += 'ada;"a; b";1,0;1;graded;;0\r\n'
    (course.out / "grades.csv").write_bytes(saved.encode())
    write(course.folder, {"late/bo.py": SLOPE, "late/cy.py": SLOPE})
    paths = [str(course.folder / name) for name in ("homework.toml", "late")]
    assert command.main([*paths, "--out", str(course.out), "--no-sandbox"]) == 0
    expected = saved.replace('"ill";0,0', "ill;1") + "bo;;1;1;graded;;0\r\n"
    assert (course.out / "grades.csv").read_bytes() == expected.encode()


def test_rows_that_cannot_be_matched(course):
    course.edit("grades.csv", "cy,", "Cy B,")
    course.refuses("lost the row of 'cy'", {"cy.py": SLOPE})
    course.edit("grades.csv", "Cy B,", "ada,")
    course.refuses("two rows for 'ada'", {"ada.py": SLOPE})


def test_other_peoples_files(tmp_path):
    course = Course(tmp_path)
    write(course.out, {"grades.csv": "midterm", "summary.txt": "notes", "mine.txt": "comments"})
    course.refuses("slr's columns", {"ada.py": SLOPE})
    (course.out / "grades.csv").unlink()
    (course.out / "feedback").mkdir()
    (course.out / "feedback/ada.txt").symlink_to(course.out / "mine.txt")
    course.grade({"ada.py": SLOPE})
    assert (course.read("summary.txt"), course.read("feedback/ada.txt")) == ("notes", "comments")
    assert "Score: 1" in course.read("feedback/ada~new.txt")


def test_the_results_may_not_be_a_students_folder(tmp_path):
    write(tmp_path, {"ada.py": SLOPE, "results/hw.py": SLOPE})
    with pytest.raises(InputError, match="folder of submissions"):
        grade(tmp_path, ONE_TASK, tmp_path, "--no-sandbox")


@pytest.mark.parametrize("has_record", [True, False])
def test_another_assignment_is_not_mixed_in(course, has_record):
    if not has_record:
        (course.out / ".slr-record.json").unlink()
    other, everyone = ONE_TASK.replace("slope", "intercept"), {"ada.py": SLOPE, "cy.py": WRONG}
    course.refuses("another assignment's", everyone, other)
    course.refuses("whole class in one run", {"ada.py": SLOPE}, other, "--revised")
    assert course.grade(everyone, other, "--revised") == {"ada": "0", "cy": "0"}


def test_new_points_need_the_whole_class(course):
    more = ONE_TASK.replace("1", "3")
    course.refuses("since 'cy' were graded", {"ada.py": SLOPE}, more)
    assert course.grade({"ada.py": SLOPE, "cy.py": WRONG}, more) == {"ada": "3", "cy": "0"}
    assert "ada,1,1" in course.read("grades~old.csv")


def test_names_are_for_good(tmp_path):
    course, long = Course(tmp_path), "x" * 70
    course.grade({"lee_11_501_hw.py": SLOPE, "ada.py": SLOPE, f"{long}b.py": SLOPE})
    before = {path: text for path, text in course.snapshot().items() if "feedback" in path.parts}
    course.grade({"lee_LATE_10_502_hw.py": WRONG, "Ada.py": WRONG, f"{long}a.py": WRONG})
    found = course.grade({"lee_10_503_hw.py": WRONG})
    assert (found["lee"], found["lee (10)"], found["ada"], found["Ada"]) == ("1", "0", "1", "0")
    assert before.items() <= course.snapshot().items()
    assert len({path.name.lower() for path in course.out.glob("feedback/*")}) == len(found) == 6
    course.refuses("or a namesake", {"ada_12_504_hw.py": WRONG})


def test_an_interrupted_run_changes_nothing(course, monkeypatch):
    before, write_bytes = course.snapshot(), Path.write_bytes

    def interrupted(path, content):
        if content.startswith(b"student,"):
            raise KeyboardInterrupt
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        course.grade({"bo.py": SLOPE})
    assert course.snapshot() == before
