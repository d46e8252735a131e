"""--roster. The names in the zips are read here by the rules that each platform's importer has."""

import shutil
import zipfile

import pytest
from helpers import FIXTURES
from students import ONE_TASK, SLOPE, write
from test_grade_results import WRONG, Course

HOMEWORK = 'title = "HW 3"\n' + ONE_TASK
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW 30 (76),HW 3 (77),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,1.00,(read only)
"Lee, Sam",101,007,slee,One,4.00,,80
"Lee, Sam",102,008,slee2,One,3.00,,60
"Roy, Ada",103,009,aroy,One,,,
"Fox, Cy",104,010,cfox,One,,EX,
=1+1,105,011,odd,One,,0.50,
"""
MOODLE = """\
\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",\
"Grade can be changed","Last modified (grade)","Feedback comments"\r
"Participant 7","Sam Lee",a@example.org,Submitted,,1.00,Yes,-,"two\r
lines"\r
"Participant 8","Sam Lee",b@example.org,"No submission",,1.00,Yes,-,\r
"Participant 9","Ada_2 Roy",c@example.org,Submitted,,1.00,No,-,\r
"""
SAM = {"leesam_101_5001_hw.py": SLOPE}


class Class(Course):
    def run(self, files, roster=CANVAS, assignment=HOMEWORK, refusal=None):
        (self.folder / "roster.csv").write_bytes(roster.encode())
        arguments = files, assignment, "--roster", str(self.folder / "roster.csv")
        return self.refuses(refusal, *arguments) if refusal else self.grade(*arguments)

    def uploaded(self):
        return self.column("upload.csv", "ID", "HW 3 (77)")

    def summary(self):
        return " ".join(self.read("summary.txt").split())

    def feedback(self):
        with zipfile.ZipFile(self.out / "feedback.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.fixture
def course(tmp_path):
    return Class(tmp_path)


def test_canvas_gets_its_own_file_back(course):
    course.run(SAM | {"foxcy_104_5002_hw.py": SLOPE, "new_999_5003_hw.py": SLOPE})
    header, *_, sam = course.read("upload.csv").splitlines()[:4]
    assert header == "Student,ID,SIS User ID,SIS Login ID,Section,HW 3 (77)"
    assert sam == '"Lee, Sam",101,007,slee,One,1'
    assert course.uploaded() == {"101": "1", "102": "", "103": "", "104": "EX", "105": "0.50"}
    assert course.read("grades.csv").startswith("student,score,max_score,status,mistakes,platform_")
    statuses = course.column("grades.csv", "platform_id", "status")
    assert {id for id in statuses if statuses[id] == "no submission"} == {"102", "103", "105"}
    assert "\n'=1+1,,1,no submission,,105" in course.read("grades.csv")
    summary = course.summary()
    assert "3 of 3 submissions" in summary and "platform_id in grades.csv: 'new'" in summary
    assert "Not uploaded, as the roster has 'EX': 'foxcy'" in summary
    assert "3 no submission" in summary and "fail in the same way" not in summary
    numbers = [[p for p in name.split("_") if p.isdigit()] for name in course.feedback()]
    assert sorted(numbers) == [["101", "5001"]]


def test_moodle_gets_its_own_file_back(course):
    folders = "Sam Lee_7_assignsubmission_file", "Ada_2 Roy_9_assignsubmission_file_"
    course.run({f"{folder}/hw.py": SLOPE for folder in folders}, MOODLE)
    assert course.column("upload.csv", "Identifier", "Grade") == {
        "Participant 7": "1",
        "Participant 8": "",
        "Participant 9": "",
    }
    assert b'"two\r\nlines"' in (course.out / "upload.csv").read_bytes()
    assert "locked" in course.summary()
    parts = sorted(name.split("_", 4)[1:4] for name in course.feedback())
    assert parts == [["7", "assignsubmission", "file"]]
    assert "Upload upload.csv first" in course.summary()


def test_moodle_numbers_a_group_and_not_its_members(course):
    sheet = 'Identifier,"Full name",Status,Group,Grade,"Maximum grade","Online text"\n'
    for id, team in enumerate("AABBC", 1):
        sheet += (
            f"Participant {id},S {id},Submitted - 2 hours late,Team_{team},,1,{'x' * 140_000}\n"
        )
    folder = "Team {}_assignsubmission_file/hw.py".format
    for _ in range(2):
        rows = course.run({folder("A_3"): SLOPE, folder("B_5"): WRONG, folder("D_1"): SLOPE}, sheet)
        assert rows == {"Team A": "1", "Team B": "0", "Team D": "1", "S 5": ""}
        assert [*course.column("upload.csv", "Identifier", "Grade").values()] == [*"1100", ""]
    assert sorted(name.split("_")[1] for name in course.feedback()) == ["3", "5"]
    assert "2 late" in course.summary()


def test_moodles_anonymous_marking(course):
    sheet = "Identifier,Grade,Maximum grade\nParticipant 7,,1\nParticipant 8,,1\n"
    course.run({"Participant_8_assignsubmission_file/hw.py": SLOPE}, sheet)
    assert course.read("upload.csv") == sheet.replace("8,,", "8,1,")


@pytest.mark.parametrize("has_record", [True, False])
def test_late_work_takes_over_its_empty_row(course, has_record):
    before = course.run(SAM)
    if not has_record:
        (course.out / ".slr-record.json").unlink()
    after = course.run({"leesam_LATE_102_5009_hw.py": WRONG, "aroy.py": SLOPE})
    assert after == before | {"Lee, Sam (102)": "0", "Roy, Ada": "1"}
    assert course.column("grades.csv", "student", "status")["Roy, Ada"] == "graded"
    assert course.uploaded() == {"101": "1", "102": "0", "103": "1", "104": "EX", "105": "0.50"}


def test_edits_go_back_and_the_feedback_agrees(course):
    course.run(SAM)
    course.edit("grades.csv", "leesam,1,", "leesam,0.75,")
    course.edit("grades.csv", '"Roy, Ada",,', '"Roy, Ada",0,')
    course.edit("feedback/leesam.txt", "Graded by", "See me.\nGraded by")
    course.run(SAM)
    assert (course.uploaded()["101"], course.uploaded()["103"]) == ("0.75", "0")
    (text,) = course.feedback().values()
    assert "Score: 0.75 of 1" in text and "See me." in course.read("edited/feedback/leesam-1.txt")
    write(course.out, {"upload.csv": "mine"})
    course.grade({"leesam_102_5009_hw.py": SLOPE, "royada_LATE_103_5010_hw.py": SLOPE}, HOMEWORK)
    assert course.read("edited/upload-1.csv") == "mine" and course.uploaded()["102"] == "1"
    # The 0 was for handing in nothing, so it waits for a person.
    assert course.mark("Roy, Ada") == ("1", "1") and course.uploaded()["103"] == ""
    assert len(course.feedback()) == 2


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
@pytest.mark.parametrize("first", ["apply", "grade"])
def test_folders_from_earlier_releases_keep_their_marks_and_edits(course, release, first):
    shutil.copytree(FIXTURES / "results" / release, course.out)
    course.edit("grades.csv", "royada,0,", "royada,0.5,")
    course.edit("grades.csv", "leesam,1,", "leesam,1.25,")
    course.edit("feedback/royada.txt", "Graded by", "See me.\nGraded by")
    roster = CANVAS.replace('"Lee, Sam",102', '"Lee, Pat",102').replace(",EX,", ",,")
    if first == "apply":
        course.apply(write(course.folder, {"roster.csv": roster}) / "roster.csv")
    for files in SAM, {"royada_103_5002_hw.py": WRONG}:
        assert "See me." in course.read("feedback/royada.txt")
        rows = course.run(files, roster)
        assert rows == {
            "leesam": "1.25",
            "royada": "0.5",
            "foxcy": "0",
            "Lee, Pat": "",
            "'=1+1": "",
        }
        assert course.uploaded() == {
            "101": "1.25",
            "102": "",
            "103": "0.5",
            "104": "0",
            "105": "0.50",
        }
    assert any("See me." in path.read_text() for path in course.out.glob("edited/feedback/*"))
    assert course.column("grades.csv", "student", "mistakes")["foxcy"] == "mixed-ddof"
    course.decide("foxcy,regress,slope,0.75,Nearly.")
    course.apply()
    assert course.uploaded()["104"] == "0.75" and "Score: 0.75" in course.read("feedback/foxcy.txt")


def test_an_earlier_row_that_may_be_either_of_two_students(course):
    shutil.copytree(FIXTURES / "results/0.1.0", course.out)
    course.run(SAM, refusal="or a namesake")
    course.run({"foxcy_104_5003_hw.py": SLOPE})  # which gives both Sam Lees an empty row
    course.edit("grades.csv", "leesam,1,", "leesam,0.5,")
    course.run(SAM, refusal="or a namesake")
    course.edit("grades.csv", "leesam,0.5,1,graded,,", "leesam,0.5,1,graded,,101")
    assert "Lee, Sam (101)" not in course.run(SAM) and course.uploaded()["101"] == "0.5"


def test_a_score_changed_in_canvas_after_the_upload_stays(course):
    odd = {"odd_105_5005_hw.py": SLOPE}
    for _ in range(2):
        course.run(SAM | odd)
        assert course.uploaded()["105"] == "1"
    course.run(odd, CANVAS.replace("4.00,,80", "4.00,0.90,80"))
    assert course.uploaded()["101"] == "0.90"
    assert "changed to 0.90 in Canvas" in course.summary()


def test_a_likely_name_is_not_matched_until_its_id_is_typed(course):
    course.run(SAM | {"ada.py": SLOPE})
    assert course.uploaded()["103"] == ""
    course.edit("grades.csv", "ada,1,1,graded,,", "ada,1,1,graded,,103")
    assert "Roy, Ada" not in course.run(SAM)
    assert course.uploaded()["103"] == "1"


def test_a_roster_may_come_later(course):
    course.grade(SAM | {"aroy.py": SLOPE}, HOMEWORK)
    course.run({"leesam_102_5009_hw.py": WRONG})
    assert [course.uploaded()[id] for id in ("101", "102", "103")] == ["1", "0", "1"]
    assert len(course.feedback()) == 2


def test_absentees_do_not_block_new_points(course):
    course.run(SAM)
    course.run(SAM, CANVAS.replace("5.00,1.00", "5.00,2.00"), HOMEWORK.replace("= 1", "= 2"))
    assert set(course.column("grades.csv", "student", "max_score").values()) == {"2"}


@pytest.mark.parametrize(
    ("files", "roster", "refusal"),
    [
        (SAM, CANVAS.replace("HW 3 (", "Quiz ("), "No column"),
        (SAM, CANVAS.replace("HW 30", "HW 3"), r"'HW 3 \(76\)', 'HW 3 \(77\)'"),
        (SAM, CANVAS.replace("5.00,1.00", "5.00,10.00"), "out of 1, but .* '10.00'"),
        (SAM, CANVAS.replace("102", "101"), "repeated"),
        (SAM, MOODLE.replace("1.00", "100.00"), "'100.00'"),
        (SAM, MOODLE.replace("Participant 7", "Participant 101"), "from Canvas, but"),
        (SAM, "name,score\n", "neither"),
        (SAM | {"slee.py": SLOPE}, CANVAS, "both the student"),
        ({"Lee, Sam.py": SLOPE}, CANVAS, "'101', '102'"),
        ({"anon_a1B2c_5001_hw.py": SLOPE}, CANVAS, "anonymous"),
        ({"sam.py": SLOPE, "ada.py": SLOPE}, CANVAS, "None of"),
    ],
)
def test_nothing_is_guessed(course, files, roster, refusal):
    course.run(files, roster, refusal=refusal)
