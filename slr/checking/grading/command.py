"""The command line of `slr grade`."""

import argparse
import os
from pathlib import Path

from ...support.errors import InputError
from .assignment import read_assignment
from .classroom import cores, grade
from .datasets import set_questions
from .gradescope import write_autograder
from .results import printable, summary, write_results
from .sandbox import require_sandbox
from .submissions import collect


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="slr grade", description="Grade a class's code, and name each student's mistakes."
    )
    add = parser.add_argument
    add("assignment", type=Path, help="the assignment, a .toml file")
    add("submissions", type=Path, nargs="?", help="a folder, a Canvas or Moodle zip, or one file")
    add("--out", type=Path, metavar="DIR", help="where to write grades, feedback and the summary")
    add("--no-sandbox", action="store_true", help="run student code with your own rights")
    add("--jobs", type=int, default=cores(), metavar="N", help="submissions to run at once")
    add("--gradescope", type=Path, metavar="ZIP", help="write a Gradescope autograder instead")
    options = parser.parse_intermixed_args(argv)
    out = options.out
    if [bool(options.submissions), bool(out)] != [not options.gradescope] * 2:
        raise InputError("Give either SUBMISSIONS and --out DIR, or --gradescope ZIP.")
    if options.jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {options.jobs}.")

    assignment = read_assignment(options.assignment)
    questions = set_questions(assignment)
    warnings = [warning for question in questions for warning in question.warnings()]
    try:
        if options.gradescope:
            write_autograder(assignment, options.gradescope)
            print(*map(printable, [*warnings, f"Wrote {options.gradescope}"]), sep="\n")
            return 0
        if os.name != "posix":
            raise InputError("slr grade does not run on Windows itself. Run it under WSL.")
        if out.resolve() == options.submissions.resolve():
            raise InputError("--out is the folder of submissions. Give the results their own.")
        if not options.no_sandbox:
            require_sandbox()
        ours = [out, *assignment.files]
        submissions = collect(options.submissions, assignment.functions, ignore=ours)
        out.mkdir(parents=True, exist_ok=True)  # fail now, and not after the whole class has run
        private = None if options.no_sandbox else [options.submissions, *ours]
        marks = grade(assignment, questions, submissions, private, options.jobs)
        overview = summary(assignment, marks, warnings)
        write_results(out, assignment, marks, overview)
    except OSError as error:
        raise InputError(printable(f"Cannot grade: {error}")) from None
    print(overview + "\n" + printable(f"Wrote {out / 'grades.csv'} and {out / 'feedback'}"))
    return 0
