"""The results folder: nothing that a person wrote is lost, and nothing is mixed in."""

import csv
import os
import subprocess
import sys

import pytest
from students import ONE_TASK, SLOPE, grade, needs_r, write

from slr.base.errors import InputError
from slr.grading import command
from slr.grading.output.decisions import Decision
from slr.grading.output.gradebook import opened
from slr.grading.running import sandbox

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

    def column(self, file, key, column):
        with open(self.out / file, encoding="utf-8-sig", newline="") as rows:
            return {row[key]: row[column] for row in csv.DictReader(rows) if row[key]}

    def mark(self, student):
        """Their score, and how many of their marks are open."""
        return tuple(self.column("grades.csv", "student", c)[student] for c in ("score", "open"))

    def decide(self, *lines):
        write(self.out, {"decisions.csv": self.read("decisions.csv") + "\n".join(lines) + "\n"})

    def apply(self, roster=None):
        with opened(self.out, roster) as book:
            return "\n".join([book.save(), *book.notices])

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
    assert not (course.out / "edited").exists()


def test_a_changed_score_becomes_a_decision_and_edited_files_are_copied_aside(course):
    course.edit("grades.csv", "cy,0,", "cy,0.5,")
    course.edit("feedback/cy.txt", "Graded by", "See me.\nGraded by")
    course.edit("summary.txt", "scored", "scored (a good week)")
    told = course.apply()
    assert "cy,,,0.5," in course.read("decisions.csv") and "edited/feedback/cy-1.txt" in told
    assert "See me." in course.read("edited/feedback/cy-1.txt")
    assert "a good week" in course.read("edited/summary-1.txt")
    assert "Score: 0.5 of 1" in course.read("feedback/cy.txt")
    assert course.grade({"bo.py": SLOPE, "cy.py": WRONG}) == {"ada": "1", "bo": "1", "cy": "0.5"}


def test_a_spreadsheet_may_save_in_its_own_style_with_columns_and_rows_of_its_own(course):
    saved = '\ufeffstudent;note;score;max_score;status;mistakes\r\ncy;"ill";0,25;1;graded;\r\n'
    saved += 'ada;"a; b";1,0;1;graded;\r\ndi;on paper;1;1;;\r\n'
    (course.out / "grades.csv").write_bytes(saved.encode())
    assert course.grade({"bo.py": SLOPE}) == {"ada": "1", "bo": "1", "cy": "0.25", "di": "1"}
    assert (course.out / "edited/grades-1.csv").read_bytes() == saved.encode()


def test_decisions_keep_a_spreadsheets_style_and_every_note(course):
    saved = '\ufeffstudent;task;part;points;comment;;\r\n"cy";;;0,5;"a; b";ill;seen;twice\r\n'
    (path := course.out / "decisions.csv").write_bytes(saved.encode())
    course.apply()
    assert path.read_bytes() == saved.encode() and course.mark("cy") == ("0.5", "0")
    with opened(course.out) as book:
        book.decide([Decision("ada", points="0,25")])
    assert path.read_bytes().decode() == saved.replace('"cy"', "cy") + "ada;;;0.25;;;\r\n"


@pytest.mark.parametrize("row", ["cy,regress,slope,0.5,Right idea.", "cy,,,0.5,Right idea."])
def test_a_decision_outlives_a_regrade_and_new_work_opens_it(course, row):
    course.decide(row)
    course.grade({"cy.py": WRONG})
    assert course.mark("cy") == ("0.5", "0") and "Right idea." in course.read("feedback/cy.txt")
    for _ in range(2):
        course.grade({"cy.py": SLOPE})
        assert course.mark("cy") == ("1", "1") and row in course.read("decisions.csv")
    assert "Right idea." not in course.read("feedback/cy.txt")
    course.decide(row)
    course.apply()
    assert course.mark("cy") == ("0.5", "0")


@pytest.mark.parametrize(
    "row, words",
    [
        ("adda,regress,slope,1,", "no student 'adda'.*'ada'"),
        ("ada,regres,slope,1,", "no task 'regres'"),
        ("ada,regress,slop,1,", "no part 'slop'"),
        ("ada,,slope,1,", "no part 'slope'"),
        ("ada,regress,slope,1.5,", "from 0 to 1, not '1.5'"),
        ("ada,regress,slope,-1,", "from 0 to 1"),
        ("ada,,,10,", "from 0 to 1"),
        ("ada,,,half,", "must be a number"),
        ("cy,regress,slope,0,", "same mark"),
    ],
)
def test_a_bad_decision_is_refused_with_its_line(course, row, words):
    course.decide("cy,regress,slope,1,", row)
    course.refuses(f"(Line|and) 3 of .*decisions.csv.*{words}", {"ada.py": SLOPE})


def test_a_quote_left_open_is_refused(course):
    course.decide('cy,,,1,"Good', "ada,,,0,")
    course.refuses("decisions.csv has a quote left open", {"ada.py": SLOPE})


def test_a_score_above_the_total_is_refused_with_its_line(course):
    course.edit("grades.csv", "cy,0,", "cy,10,")
    course.refuses("Line 3 of .*grades.csv", {"ada.py": SLOPE})


def test_a_spreadsheet_left_open_undoes_nothing(course):
    grades, decisions = course.read("grades.csv"), course.read("decisions.csv")
    course.grade({"bo.py": SLOPE, "cy.py": SLOPE})
    with opened(course.out) as book:
        book.decide([Decision("bo", "regress", "slope", "0.5", "=A1, so typed")])
    assert "'=A1" in course.read("decisions.csv")
    write(course.out, {"grades.csv": grades.replace("ada,1,", "ada,0.75,")})
    assert "earlier copy" in course.apply() and ": =A1, so" in course.read("feedback/bo.txt")
    assert [course.mark(name)[0] for name in ("ada", "bo", "cy")] == ["0.75", "0.5", "1"]
    write(course.out, {"decisions.csv": decisions})
    assert "2 decision(s) are gone" in course.apply()
    assert "so typed" in course.read("edited/decisions-1.csv")


def test_parts_by_hand_are_open_until_they_are_marked(tmp_path):
    course = Course(tmp_path)
    course.grade({"ada.py": SLOPE}, ONE_TASK + "by_hand = { plot = 1, words = 2 }")
    assert course.mark("ada") == ("1", "2") and "2 open mark(s)" in course.read("summary.txt")
    course.decide("ada,regress,plot,1,", "ada,regress,words,,Give the units.")
    course.apply()
    assert course.mark("ada") == ("2", "1")
    course.edit("decisions.csv", "words,,", "words,1.5,")
    course.apply()
    assert course.mark("ada") == ("3.5", "0") and "Score: 3.5 of 4" in course.read(
        "feedback/ada.txt"
    )


@needs_r
def test_a_regrade_without_r_blanks_no_score(course, monkeypatch):
    code = "regress <- function(x, y) cov(x, y) / var(x)"
    course.grade({"bo.R": code})
    monkeypatch.setattr(sandbox, "r", lambda: None)
    course.grade({"bo.R": code, "di.R": code})
    assert (course.mark("bo"), course.mark("di")) == (("1", "0"), ("", "1"))
    course.grade({"bo.R": code + " * 2"})
    assert course.mark("bo") == ("1", "1")


def test_an_older_upload_does_not_replace_a_newer_and_late_work_is_marked(course):
    course.grade({"bo_LATE_1_200_hw.py": SLOPE})
    assert course.grade({"bo_1_100_hw.py": WRONG, "di_2_101_hw.py": WRONG})["bo"] == "1"
    statuses = course.column("grades.csv", "student", "status")
    assert (statuses["bo"], statuses["di"]) == ("graded; late", "graded")


def test_two_runs_at_once_lose_no_row(course):
    write(course.folder, {f"{name}/{name}.py": SLOPE for name in ("bo", "di", "ed")})
    words = [
        sys.executable,
        "-m",
        "slr",
        "grade",
        "homework.toml",
        "--out",
        "results",
        "--no-sandbox",
    ]
    runs = [subprocess.Popen([*words, name], cwd=course.folder) for name in ("bo", "di", "ed")]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert [*course.column("grades.csv", "student", "score")] == ["ada", "bo", "cy", "di", "ed"]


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
    assert (course.read("edited/summary-1.txt"), course.read("mine.txt")) == ("notes", "comments")
    assert "Score: 1" in course.read("feedback/ada.txt")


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
    assert "ada,1,1" in course.read("edited/grades-1.csv")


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
    def interrupted(descriptor):
        raise KeyboardInterrupt

    before = course.snapshot()
    monkeypatch.setattr(os, "fsync", interrupted)
    with pytest.raises(KeyboardInterrupt):
        course.grade({"bo.py": SLOPE})
    assert course.snapshot() == before
