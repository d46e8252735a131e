"""The command line of `slr grade`."""

import argparse
import os
from pathlib import Path

from ..base.errors import InputError, listing
from ..display.r_format import printable
from .classroom import cores, grade
from .gradescope import write_autograder
from .handed_in.files import in_folder
from .handed_in.submissions import collect
from .output.entering import Entry
from .output.gradebook import opened
from .questions.ambiguity import ambiguities
from .questions.assignment import Assignment, read_assignment
from .questions.datasets import Question, set_questions
from .running.packages import require_languages
from .running.sandbox import require_sandbox
from .solution import with_solutions


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="slr grade", description="Grade a class's code, and name each student's mistakes."
    )
    add = parser.add_argument
    add("assignment", type=Path, help="the assignment, a .toml file")
    add("submissions", type=Path, nargs="?", help="a folder, a Canvas or Moodle zip, or one file")
    add("--out", type=Path, metavar="DIR", help="where to write grades, feedback and the summary")
    add("--roster", type=Path, metavar="FILE", help="a Canvas gradebook or Moodle worksheet")
    add("--revised", action="store_true", help="DIR holds this assignment, before a correction")
    add("--students-at", type=int, metavar="N", help="each name N levels down is a student")
    add("--no-sandbox", action="store_true", help="run student code with your own rights")
    add("--jobs", type=int, default=cores(), metavar="N", help="submissions to run at once")
    add("--gradescope", type=Path, metavar="ZIP", help="write a Gradescope autograder instead")
    add("--allow-network", action="store_true", help="on Gradescope, if it cannot be closed")
    add("--hold-feedback", action="store_true", help="on Gradescope, until the due date")
    add("--check", action="store_true", help="only check the assignment and its solution")
    options = parser.parse_intermixed_args(argv)
    out = options.out
    modes = [options.submissions or out, options.gradescope, options.check]
    if sum(map(bool, modes)) != 1 or bool(options.submissions) != bool(out):
        raise InputError("Give either SUBMISSIONS and --out DIR, or --gradescope ZIP, or --check.")
    if options.roster and options.gradescope:
        raise InputError("--roster goes with SUBMISSIONS and --out. Gradescope keeps its own.")
    if (options.allow_network or options.hold_feedback) and not options.gradescope:
        raise InputError("--allow-network and --hold-feedback go with --gradescope.")
    for option, value in ("--jobs", options.jobs), ("--students-at", options.students_at):
        if value is not None and value < 1:
            raise InputError(f"{option} must be at least 1, not {value}.")

    assignment = read_assignment(options.assignment)
    questions = set_questions(assignment)
    warnings = [warning for question in questions for warning in question.warnings()]
    try:
        if not out:
            lines = warnings + check_true_values(assignment, questions, options.no_sandbox)
            if path := options.gradescope:
                write_autograder(assignment, path, options.allow_network, options.hold_feedback)
            lines.append(f"Wrote {path}" if path else f"{assignment.path} can be graded.")
            print(*map(printable, lines), sep="\n")
            return 0
        require_apart(out, options.submissions)
        require_machine(options.no_sandbox)
        ours = [out, *assignment.files, *filter(None, [options.roster])]
        submissions, strays = collect(
            options.submissions, assignment.tasks, ours, options.students_at
        )
        with opened(out, options.roster) as book:
            Entry(book, assignment, submissions, options.revised)  # for its objections
        private = None if options.no_sandbox else [options.submissions, *ours]
        if private:
            require_languages(submissions, private)
        questions = with_solutions(assignment, questions, private)
        out.mkdir(parents=True, exist_ok=True)  # fail now, and not after the whole class has run
        marks = grade(assignment, questions, submissions, private, options.jobs)
        # Read afresh, since someone may have edited the folder while the class ran.
        with opened(out, options.roster) as book:
            entry = Entry(book, assignment, submissions, options.revised)
            overview = entry.enter(marks, questions, warnings)
    except OSError as error:
        raise InputError(printable(f"Cannot grade: {error}")) from None
    lines = overview.split("\n")
    if strays:
        lines.append(f"Taken to be no student's work: {listing(strays)}")
    lines.append(f"Wrote {out / 'grades.csv'} and {out / 'feedback'}")
    print(*map(printable, lines), sep="\n")
    return 0


def require_machine(no_sandbox: bool) -> None:
    if os.name != "posix":
        raise InputError("slr grade does not run on Windows itself. Run it under WSL.")
    if not no_sandbox:
        require_sandbox()


def check_true_values(
    assignment: Assignment, questions: list[Question], no_sandbox: bool
) -> list[str]:
    paths = dict.fromkeys(task.solution for task in assignment.tasks if task.solution)
    if paths:
        require_machine(no_sandbox)
        questions = with_solutions(assignment, questions, None if no_sandbox else assignment.files)
    return [*ambiguities(questions), *(f"{path} earns full marks." for path in paths)]


def require_apart(out: Path, submissions: Path) -> None:
    """The results are not searched for submissions, so they must not hold any."""
    results, source = out.resolve(), submissions.resolve()
    hides_code = source in results.parents and results.is_dir()
    hides_code = hides_code and any(file.is_code for file in in_folder(results, []))
    if hides_code or source in (results, results / "feedback"):
        raise InputError("--out is a folder of submissions. Give the results their own.")
