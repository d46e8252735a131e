"""From what a submission did to its score, status and feedback."""

import pkgutil
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..marking.diagnosis import Verdict
from ..marking.working import Array
from ..reference.quantities import COUNTS
from .choosing import Reply, choose, combined, replies_of, replies_to
from .handed_in.submissions import Program, Submission, loaded_by
from .questions.datasets import Question
from .reading.accounts import accounts, error_behind
from .reading.answers import Finding
from .reading.evidence import varies
from .reading.subject import Subject
from .review.work import work_of
from .running.machine import Machine, MachineFault
from .running.records import Run
from .running.sandbox import PACKAGE

NICKNAMES = {"np.": "numpy.", "pd.": "pandas.", "sm.": "statsmodels.api."}
WORD_WITH_DIGITS = re.compile(r"(?<![\w.])(?=[\w.]*\d)[\w.]+")
TROUBLES = {"timed out": "timed out"}
TROUBLES |= dict.fromkeys(("MemoryError", "out of memory", "cannot allocate"), "out of memory")
TROUBLES |= {limit: limit for limit in ("too many processes", "too much output")}


@dataclass(frozen=True)
class TaskMark:
    question: Question
    verdicts: list[Verdict]
    findings: dict[str, Finding]
    files: Sequence[str]  # those that were marked
    passed_over: Sequence[str]  # others that answer the task too
    status: str = "graded"
    notes: Sequence[str] = ()

    def points(self, verdict: Verdict) -> float:
        return self.question.task.points[verdict.quantity] * verdict.earns_points

    @property
    def paid(self) -> dict[str, Array]:
        """The true values that a script calculated. Counts are often equal by chance."""
        names = [n for n, f in self.findings.items() if f.calculations and n not in COUNTS]
        is_script = not self.question.task.function
        return {name: self.question.examiner.truth(name) for name in names if is_script}

    def has_paid_for(self, truth: Array) -> bool:
        alike = (value for value in self.paid.values() if value.shape == truth.shape)
        return any(np.allclose(value, truth, 1e-9, 0) for value in alike)

    def doubted(self, doubts: dict[str, str]) -> "TaskMark":
        found = self.findings
        more = {n: replace(found[n], doubt=found[n].doubt or doubt) for n, doubt in doubts.items()}
        return replace(self, findings=found | more)


@dataclass(frozen=True)
class Mark:
    submission: Submission
    status: str
    score: float | None = 0  # None where the fault is the machine's
    tasks: Sequence[TaskMark] = ()
    files: Sequence[str] = ()  # those that decided the score
    work: dict[str, Any] = field(default_factory=lambda: {"files": []})  # for a person to read

    @property
    def mistakes(self) -> list[str]:
        found = (id for task in self.tasks for v in task.verdicts for id in v.mistakes)
        return list(dict.fromkeys(found))


def mark(submission: Submission, questions: list[Question], machine: Machine) -> Mark:
    if not submission.programs:
        problems = "; ".join(submission.problems) or "no .py, .ipynb, .R or .Rmd file was handed in"
        return Mark(submission, f"no code: {problems}")
    programs = submission.programs
    replies: list[list[Reply]] = []
    try:
        if machine.assignment.forbid:  # what is not searched for forbidden names cannot be loaded
            programs = tuple(replace(program, modules=loaded_by(program)) for program in programs)
        replies = replies_to(questions, programs, machine)
        marked = mark_code(submission, replies, machine)
    except MachineFault as fault:
        marked = Mark(submission, f"not graded: {fault}", score=None)
    except Exception as error:  # one submission that defeats us must not cost the whole class
        marked = Mark(submission, f"not graded: slr failed with {type(error).__name__}", score=None)
    for asked, theirs in (questions, replies), ([], []):  # failing its output, the files alone
        with suppress(Exception):
            return replace(marked, work=work_of(programs, asked, theirs, machine))
    return marked


def mark_code(submission: Submission, replies: list[list[Reply]], machine: Machine) -> Mark:
    """`replies` has those of the student's files to each task."""
    choices = [choose(each, n if len(replies) > 1 else None) for n, each in enumerate(replies, 1)]
    chosen = [reply for counted, _ in choices for reply in counted]
    answering = [reply for reply in chosen if reply.answers] or chosen
    marked = {reply.program.file: reply for reply in answering}
    used = [rule for reply in marked.values() for rule in broken_rules(reply, machine)]
    if used:
        status = f"forbidden: uses {', '.join(dict.fromkeys(used))}"
        return Mark(submission, status, files=list(marked))

    tasks = []
    for theirs, (counted, others) in zip(replies, choices):
        tasks.append(mark_task(counted, others))
        require_packages(tasks[-1], theirs, counted)
    tasks = with_shared_values_open(tasks)
    troubles = dict.fromkeys(task.status for task in tasks if task.status != "graded")
    score = sum(task.points(verdict) for task in tasks for verdict in task.verdicts)
    status = "; ".join(troubles) or "graded"
    return Mark(submission, status, score=score, tasks=tasks, files=list(marked))


def require_packages(task: TaskMark, replies: list[Reply], counted: list[Reply]) -> None:
    """A missing package can leave a starting value of 0, or silence the file with the rest."""
    kinds = {verdict.kind for verdict in task.verdicts}
    suspects = replies if "missing" in kinds and not task.question.task.function else counted
    for reply in suspects if kinds & {"missing", "constant"} else ():
        if reply.fault:
            raise MachineFault(reply.fault)


def with_shared_values_open(tasks: list[TaskMark]) -> list[TaskMark]:
    """Where two tasks have one answer, as by formula and then by lm, it must be found twice."""
    marked = []
    for i, task in enumerate(tasks):
        doubts = {}
        for name, truth in task.paid.items():
            earlier = [each.question.task.name for each in tasks[:i] if each.has_paid_for(truth)]
            if len(earlier) >= task.findings[name].calculations:
                doubts[name] = f"the same number has paid for {earlier[0]}"
        marked.append(task.doubted(doubts))
    return marked


def broken_rules(reply: Reply, machine: Machine) -> list[str]:
    """What a marked file uses that is forbidden, itself or through the files that it loads."""
    program, forbid = reply.program, machine.assignment.forbid
    names = list(reply.attempt.names)
    for name, module in loaded_by(program).items():
        if forbid or "slr" in module.code:
            helper = Program(name, module, program.modules)
            names += replies_of(helper, [reply.subject], machine)[0].attempt.names
    return forbidden(names, forbid) + (["slr"] if any(map(fits_with_slr, names)) else [])


def fits_with_slr(name: str) -> bool:
    """A student may check their work with slr, but not do it with slr.

    >>> [fits_with_slr(name) for name in ("slr", "slr.check", "slr.lm", "slr.simple.regress")]
    [False, False, True, True]
    """
    package, part, *_ = *name.split("."), ""
    if package != "slr" or part == "check":
        return False
    modules = (module.name for module in pkgutil.iter_modules([str(PACKAGE)]))
    return part in dir(sys.modules["slr"]) or part in modules


def forbidden(names: list[str], rules: Sequence[str]) -> list[str]:
    """
    >>> forbidden(["numpy.polyfit", "stats::lm", "lm.beta"], ["polyfit", "lm", "scipy"])
    ['polyfit', 'lm']
    """

    def dotted(name: str) -> str:
        first, dot, rest = name.replace("::", ".").partition(".")
        return f".{NICKNAMES.get(first + dot, first + dot)}{rest}."

    return [rule for rule in rules if any(dotted(rule) in dotted(name) for name in names)]


def verdicts_on(findings: dict[str, Finding], subject: Subject) -> list[Verdict]:
    answers = {name: finding.answer for name, finding in findings.items()}
    if not subject.is_judged_on_own_data:
        return subject.question.examiner.diagnose(answers)
    calculated = {n: a for n, a in answers.items() if a and not findings[n].is_typed}
    on_first = {name: answer[:1] for name, answer in calculated.items()}
    verdicts = {v.quantity: v for v in subject.judge.diagnose(dict.fromkeys(answers) | on_first)}
    verdicts |= {n: Verdict(n, "constant") for n, finding in findings.items() if finding.is_typed}
    # The altered copies can show a mistake that the instructor's own data hide, and nothing else.
    varied = {n: a for n, a in calculated.items() if varies(a)}
    on_copies = subject.question.examiner.diagnose(varied)
    if any(verdict.mistakes for verdict in on_copies):
        verdicts |= {v.quantity: v for v in on_copies if v.kind in ("mistake", "follows")}
    return list(verdicts.values())


def mark_task(counted: list[Reply], others: list[Reply]) -> TaskMark:
    main, subject = counted[0], counted[0].subject
    findings = dict.fromkeys(subject.task.points, Finding()) | main.findings | combined(counted)
    verdicts = verdicts_on(findings, subject)
    files, passed_over = ([reply.program.file for reply in some] for some in (counted, others))
    marked = TaskMark(subject.question, verdicts, findings, files, passed_over)
    if lost := [v.quantity for v in verdicts if not (v.earns_points or v.mistakes)]:
        marked = with_causes(marked, lost, main)
    return marked.doubted(right_in_others(verdicts, others))


def with_causes(marked: TaskMark, lost: list[str], reply: Reply) -> TaskMark:
    """With what the run shows of why these quantities were lost, though to no known mistake."""
    subject, attempt = reply.subject, reply.attempt
    run = attempt.runs[0] if attempt.runs else Run()
    notes = accounts(run, lost, subject)
    if reply.errors:
        causes = {n: told(error_behind(run, n, subject) or reply.errors[0], reply) for n in lost}
        notes += dict.fromkeys(causes.values())
        # A function that is found and then fails has had its chance. Any other error may be
        # a slip that a person would forgive, or something that this machine lacks.
        if not (subject.task.function and attempt.found):
            doubts = {name: f"an error may have cost it ({why})" for name, why in causes.items()}
            marked = marked.doubted(doubts)
    if not attempt.found:
        notes.append(f"No function called {subject.task.function} was found.")
    is_complete = all(verdict.kind != "missing" for verdict in marked.verdicts)
    return replace(marked, notes=notes, status="graded" if is_complete else status_of(reply))


def right_in_others(verdicts: list[Verdict], others: list[Reply]) -> dict[str, str]:
    """Which of two files is the final one is only a guess, so it may not settle a lost mark."""
    lost = {verdict.quantity for verdict in verdicts if not verdict.earns_points}
    return {
        verdict.quantity: f"{reply.program.file}, which was not marked, has the right value"
        for reply in others
        for verdict in verdicts_on(reply.findings, reply.subject)
        if verdict.kind == "right" and verdict.quantity in lost
    }


def status_of(reply: Reply) -> str:
    """Why some answer is missing."""
    if not reply.attempt.found:
        return "syntax error" if reply.attempt.syntax_errors else "missing function"
    limits = (v for k, v in TROUBLES.items() for error in reply.attempt.errors if k in error)
    if set(reply.attempt.errors) & set(reply.errors):
        return next(limits, "error")
    return "syntax error" if reply.errors else "missing answers"


def told(error: str, reply: Reply) -> str:
    """The instructor's own data are no secret, but their altered copies and generated data are."""
    runs = reply.attempt.runs if reply.subject.is_judged_on_own_data else []
    if not (runs and error in runs[0].errors):
        error = without_numbers(error, reply.program.source.code)
    error = " ".join(error.split())
    if re.search("the file .* is missing", error):
        return f"{error}. If it is the course's, the assignment must list it in `files`"
    return error


def without_numbers(message: str, code: str) -> str:
    """An error or a label can quote the hidden data. What the student wrote is no secret.

    >>> without_numbers("line 3: [Errno 2] no 'hw2019.csv' or b1 in [4.25, 7]", "'hw2019.csv'")
    "line 3: [Errno 2] no 'hw2019.csv' or b1 in [#, #]"
    """
    written = set(WORD_WITH_DIGITS.findall(code))

    def masked(match: re.Match[str]) -> str:
        is_name = re.fullmatch(r"[^\W\d]+\d\d?[^\W\d]*\.?", match[0])
        is_place = re.search(r"\b(cell|chunk|line|item|Errno) $", message[: match.start()])
        is_written = match[0] in written and not match[0].isdigit()
        if is_name or is_written or (is_place and match[0].isdigit() and len(match[0]) < 5):
            return match[0]
        return re.sub(r"\d[\d.]*", "#", match[0])

    return WORD_WITH_DIGITS.sub(masked, message[:300])
