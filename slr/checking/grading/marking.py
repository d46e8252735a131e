"""From what a submission did to its score, status and feedback."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..diagnosis import Verdict
from .datasets import Question
from .reading import read_answers
from .running import Attempt, Machine, MachineFault, texts
from .submissions import Submission

# Python names a submodule only when its package is there, and then the typing is the student's.
NO_PACKAGE = re.compile(r"No module named '(?!slr')(\w+)'|there is no package called .([\w.]+)")
NICKNAMES = {"np.": "numpy.", "pd.": "pandas.", "sm.": "statsmodels.api."}
TROUBLES = {
    "timed out": "timed out",
    "MemoryError": "out of memory",
    "out of memory": "out of memory",
}
TROUBLES |= {"cannot allocate": "out of memory"}
TROUBLES |= {limit: limit for limit in ("too many processes", "too much output")}


@dataclass(frozen=True)
class TaskMark:
    question: Question
    verdicts: list[Verdict]
    status: str = "graded"
    notes: Sequence[str] = ()

    def points(self, verdict: Verdict) -> float:
        return self.question.task.points[verdict.quantity] * verdict.earns_points


@dataclass(frozen=True)
class Mark:
    submission: Submission
    status: str
    score: float | None = 0  # None where the fault is the machine's
    tasks: Sequence[TaskMark] = ()

    @property
    def mistakes(self) -> list[str]:
        found = (id for task in self.tasks for v in task.verdicts for id in v.mistakes)
        return list(dict.fromkeys(found))


def mark(submission: Submission, questions: list[Question], machine: Machine) -> Mark:
    if not submission.source:
        return Mark(submission, f"no code: {submission.problem}")
    try:
        outcome = machine.run(submission, [question.job for question in questions])
        forbid = [*machine.assignment.forbid, *["slr"] * (submission.source.language == "Python")]
        if used := forbidden(texts(outcome.source, "names"), forbid):
            return Mark(submission, f"forbidden: uses {', '.join(used)}")
        syntax = texts(outcome.source, "errors")
        tasks = [mark_task(q, attempt, syntax) for q, attempt in zip(questions, outcome.attempts)]
    except MachineFault as fault:
        return Mark(submission, f"not graded: {fault}", None)
    except Exception as error:  # one submission that defeats us must not cost the whole class
        return Mark(submission, f"not graded: slr failed with {type(error).__name__}", None)
    troubles = dict.fromkeys(task.status for task in tasks if task.status != "graded")
    score = sum(task.points(verdict) for task in tasks for verdict in task.verdicts)
    return Mark(submission, "; ".join(troubles) or "graded", score, tasks)


def forbidden(names: list[str], rules: list[str]) -> list[str]:
    """
    >>> forbidden(["numpy.polyfit", "stats::lm", "lm.beta"], ["polyfit", "lm", "scipy"])
    ['polyfit', 'lm']
    """

    def dotted(name: str) -> str:
        first, dot, rest = name.replace("::", ".").partition(".")
        return f".{NICKNAMES.get(first + dot, first + dot)}{rest}."

    return [rule for rule in rules if any(dotted(rule) in dotted(name) for name in names)]


def mark_task(question: Question, attempt: Attempt, syntax: list[str]) -> TaskMark:
    task, examiner = question.task, question.examiner
    answers = read_answers(attempt.runs, list(task.points), not task.function, examiner)
    verdicts = examiner.diagnose(answers)
    # A function that ran to its end was not held back by anything around it.
    ran = task.function and attempt.found and not attempt.errors
    errors = [] if ran else [*syntax, *attempt.loading, *attempt.errors]
    kinds = {verdict.kind for verdict in verdicts}
    for error in errors if kinds & {"missing", "constant"} else ():  # such as a starting value of 0
        if missing := NO_PACKAGE.search(error):
            raise MachineFault(f"the package {missing[1] or missing[2]} is not installed")
    if "missing" not in kinds:
        return TaskMark(question, verdicts)
    notes = list(dict.fromkeys(map(without_numbers, errors)))[:6]
    if not attempt.found:
        notes.append(f"No function called {task.function} was found.")
        status = "syntax error" if syntax else "missing function"
    else:
        limits = (v for k, v in TROUBLES.items() for error in attempt.errors if k in error)
        plain = "error" if attempt.errors else "syntax error" if errors else "missing answers"
        status = next(limits, plain)
    return TaskMark(question, verdicts, status, notes)


def without_numbers(error: str) -> str:
    """An error message can quote the hidden data.

    >>> without_numbers("line 3: KeyError: 'b1' is not in [4.25, 7]")
    "line 3: KeyError: 'b1' is not in [#, #]"
    """
    place = re.match(
        r"((code cell|chunk|line|syntax|the inline code on line) ?\d{0,4}[,:]? ){0,3}", error
    )
    assert place
    rest = re.sub(r"(?<![A-Za-z])\d[\d.]*|\d{3,}|\d\.\d+", "#", error[place.end() : 300])
    return place[0] + rest
