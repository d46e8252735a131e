"""The instructor's own answer: it supplies the values that slr cannot, and checks the assignment.

It is run for the whole class, before any student's code, and its values stay in this process.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..base.errors import InputError
from ..base.spelling import is_slip_for
from ..display.r_format import printable
from ..marking.diagnosis import Examiner, advice
from ..marking.placeholders import is_constant
from ..marking.rounding import Custom
from ..marking.working import Array
from ..reference.quantities import QUANTITIES
from .choosing import Reply, choose, replies_to, task_number
from .handed_in.files import one_file, with_zips_opened
from .handed_in.submissions import Submission, read_submission
from .questions.assignment import Assignment, Task
from .questions.datasets import Question
from .reading.answers import find_answers
from .reading.sightings import numbers_in, value_named
from .reading.subject import Subject
from .running.machine import Machine
from .running.records import Run
from .scoring import mark_task


def with_solutions(
    assignment: Assignment,
    questions: list[Question],
    private: list[Path] | None,
    user: int | None = None,
) -> list[Question]:
    """The questions with all their true values, unless a solution would lose a point."""
    solved = dict(enumerate(questions, 1))
    faults = []
    marked = {number: each for number, each in solved.items() if each.task.points}
    for path in dict.fromkeys(filter(None, (each.task.solution for each in marked.values()))):
        asked = {number: each for number, each in marked.items() if each.task.solution == path}
        solution = read_solution(path)
        with tempfile.TemporaryDirectory() as folder:
            machine = Machine(assignment, [solution], Path(folder), private, user)
            replies = list(run_solution(solution, list(asked.values()), machine))
        for (number, question), (first, again) in zip(asked.items(), replies):
            first.sort(key=lambda reply: task_number(reply) != number)
            try:
                solved[number] = with_truths(question, first, again)
                require_full_marks(solved[number], first, number if len(questions) > 1 else None)
            except InputError as error:
                faults.append(f"Task {number} of {assignment.path}: the solution {path} {error}")
                faults += [f"  {trouble}" for trouble in troubles(first + again)]
    if faults:
        raise InputError("\n".join(map(printable, faults)))
    return list(solved.values())


def read_solution(path: Path) -> Submission:
    solution = read_submission("", "", list(with_zips_opened([one_file(path)])))
    if not solution.programs:
        problems = (
            "; ".join(solution.problems) or "it is no kind of code that a student can hand in"
        )
        raise InputError(f"Cannot read the solution {path}: {problems}.")
    return solution


def run_solution(
    solution: Submission, questions: list[Question], machine: Machine
) -> Iterator[tuple[list[Reply], list[Reply]]]:
    """For each question, the files' replies, and those of a second run that would show chance."""
    # No answer can be looked for until the true values are known, so ask only for one that is.
    first = [replace(each, task=replace(each.task, points={"n": 0})) for each in questions]
    again = [first_set_of(blank) for blank, each in zip(first, questions) if each.task.custom]
    replies = replies_to(first, solution.programs, machine)
    second_runs = iter(replies_to(again, solution.programs, machine))  # in a fresh process
    for question, theirs in zip(questions, replies):
        yield theirs, next(second_runs) if question.task.custom else []


def first_set_of(question: Question) -> Question:
    job = question.job | {"runs": question.job["runs"][:1]}
    return replace(question, examiner=question.examiner.on_first(), job=job)


def with_truths(question: Question, replies: list[Reply], again: list[Reply]) -> Question:
    task, old = question.task, question.examiner
    custom = [truth_of(name, question, replies) for name in task.custom]
    examiner = Examiner(old.problems, old.digits, custom, old.by_first)
    for name in task.custom:
        repeated = [values[0] for reply in again if (values := values_in(reply, name, task))]
        if not any(v is not None and examiner.on_first().is_right(name, [v]) for v in repeated):
            raise InputError(
                f"gives two values for {name!r} on the same data. Set a seed just before it draws "
                "at random, and tell the students the seed."
            )
    question = replace(question, examiner=examiner)
    # A script that reads only the course's files, or simulates, has no use for generated data.
    is_fixed = len(custom) == len(task.points) and all(is_constant(each.truth) for each in custom)
    return first_set_of(question) if is_fixed and not (task.data or task.function) else question


def truth_of(name: str, question: Question, replies: list[Reply]) -> Custom:
    task, sets = question.task, len(question.examiner.problems)
    for reply in replies:
        values = values_in(reply, name, task)
        if not values or (first := values[0]) is None:
            continue
        values += [None] * (sets - len(values))
        if not task.data and any(value is None for value in values):
            raise InputError(f"gives no value for {name!r} on some of the generated data sets.")
        # The altered copies do not decide this quantity, so the solution may fail on them.
        return Custom(name, [first if value is None else value for value in values])
    hint = f" Did you mean {meant!r}?" if (meant := misspelt(name)) else ""
    raise InputError(f"gives no number called {name!r}, and slr has no such quantity.{hint}")


def values_in(reply: Reply, name: str, task: Task) -> list[Array | None]:
    """A quantity's value in each run, or None where it is missing or undefined."""
    named = [(value_named(run, name), run) for run in reply.attempt.runs]
    values = [in_its_place(run, name, task) if value is None else value for value, run in named]
    return [value if value is not None and np.isfinite(value).any() else None for value in values]


def in_its_place(run: Run, name: str, task: Task) -> Array | None:
    """A function may return its answers without names, in the order in which they are asked."""
    returned, asked = run.returned, list(task.points)
    if misspelt(name):  # any name would fit, and the slip would never be noticed
        return None
    if len(asked) > 1:
        if not isinstance(returned, list) or len(returned) != len(asked):
            return None
        returned = returned[asked.index(name)]
    return np.array(numbers) if (numbers := numbers_in(returned)) else None


def misspelt(name: str) -> str | None:
    """
    >>> misspelt("slpoe"), misspelt("press")
    ('slope', None)
    """
    return next((known for known in QUANTITIES if is_slip_for(name, known)), None)


def require_full_marks(question: Question, replies: list[Reply], number: int | None) -> None:
    """Marks the solution as a student's work is marked, except that nothing is forbidden."""
    task, sets = question.task, len(question.examiner.problems)
    subject = Subject(question)
    read = [
        replace(reply, subject=subject, findings=find_answers(reply.attempt.runs[:sets], subject))
        for reply in replies
    ]
    verdicts = mark_task(*choose(read, number)).verdicts
    if lost := [v for v in verdicts if task.points[v.quantity] and not v.earns_points]:
        reasons = (f"{verdict.quantity!r} ({' '.join(advice(verdict))})" for verdict in lost)
        is_typed = subject.is_judged_on_own_data and any(v.kind == "constant" for v in lost)
        cure = " To accept answers that are typed in, set vary_data = false." if is_typed else ""
        raise InputError(f"would lose the points for {', and for '.join(reasons)}.{cure}")


def troubles(replies: list[Reply]) -> list[str]:
    """What went wrong as the solution ran. Only the instructor reads this."""
    found = []
    for reply in replies:
        found += [reply.fault] if reply.fault else (reply.errors or reply.attempt.errors)[:3]
        if not reply.attempt.found:
            found.append(f"{reply.program.file} does not define the task's function")
        if any("timed out" in error for error in reply.errors):
            found.append("Students have the same limit on time. Raise `seconds`.")
    return list(dict.fromkeys(found))
