"""The words of the results: a student's row and feedback, and the class summary."""

import re
import textwrap
from collections import Counter

from ...display.r_format import printable
from ...marking.diagnosis import Verdict, advice
from ...marking.mistakes import MISTAKES
from ..questions.assignment import Assignment
from ..scoring import Mark, TaskMark

SIGNATURE = "\nGraded by slr.\n"
NO_SUBMISSION = "no submission"
USUAL_REMARKS = {NO_SUBMISSION, "missing answers", "error"}  # others say more
MOST_WARNINGS = 3


def cell(text: str) -> str:
    """Text that a spreadsheet will not take for a formula, even if it splits at semicolons."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", printable(text))


def max_score(assignment: Assignment) -> float:
    return sum(sum(task.points.values()) for task in assignment.tasks)


def unused(name: str, taken: list[str]) -> str:
    """Letter case does not count, because some file systems ignore it.

    >>> unused("ada", ["Ada", "ada (2)"])
    'ada (3)'
    """
    folded, choice, copies = {other.casefold() for other in taken}, name, 1
    while choice.casefold() in folded:
        copies += 1
        choice = f"{name} ({copies})"
    return choice


def feedback_name(student: str, taken: list[str]) -> str:
    return unused(re.sub(r"[^\w ()'.,-]|^[. -]", "_", student)[:60], taken)


def cells(assignment: Assignment, mark: Mark) -> dict[str, str]:
    return {
        "score": "" if mark.score is None else f"{mark.score:g}",
        "max_score": f"{max_score(assignment):g}",
        "status": cell(mark.status),
        "mistakes": " ".join(mark.mistakes),
        "open": str(sum(len(task.open) for task in mark.tasks)),
    }


def about_files(mark: Mark) -> list[str]:
    """Whatever was handed in as an answer and did not count."""
    lines = [
        f"{task.question.task.name} has several answers: {', '.join(task.files)} was marked, "
        f"and not {', '.join(task.passed_over)}"
        for task in mark.tasks
        if task.passed_over
    ]
    return lines + (list(mark.submission.problems) if mark.submission.programs else [])


def remarks(mark: Mark) -> list[str]:
    """Why the instructor should look at a submission. What is in brackets is this student's own."""
    found = [mark.status] if mark.status not in ("graded", "missing answers") else []
    errors = (note.partition(": ")[2] for task in mark.tasks for note in task.notes if task.open)
    found += list(dict.fromkeys(filter(None, errors)))
    for task in mark.tasks:
        heading = f"{task.question.task.name}: " if len(mark.tasks) > 1 else ""
        found += [f"{heading}{name} is open ({doubt})" for name, doubt in task.open.items()]
    return found + about_files(mark)


def comments(task: TaskMark, verdict: Verdict) -> list[str]:
    """What was read, and what is wrong with it."""
    finding = task.findings[verdict.quantity]
    lines = [f"Read from {finding.source}."] if finding.source else []
    if finding.is_typed:
        lines.append("This number is typed in, and nothing that the code calculates shows it.")
    elif verdict.kind != "missing":
        lines += advice(verdict)
    elif not finding.doubt:
        lines.append("Not given.")
    if finding.doubt:
        lines.append(f"Your instructor will settle this mark, because {finding.doubt}.")
    return list(map(printable, lines))


def common_failures(look: list[str], mistakes: list[str], students: int) -> list[str]:
    """When most of a class fails in one way, the assignment is the likelier cause."""
    counts = Counter(mistakes)
    for line in look:
        theirs = line.partition(": ")[2].split("; ")
        counts.update({remark.partition(" (")[0] for remark in theirs} - USUAL_REMARKS)
    return [
        f"Warning: {count} of {students} submissions fail in the same way: {failure}. Check the "
        "assignment, its files and this machine before you hand these marks back."
        for failure, count in counts.most_common(MOST_WARNINGS)
        if count > max(students / 2, 1)
    ]


def heading(assignment: Assignment, mark: Mark) -> list[str]:
    lines = [f"File: {', '.join(mark.files)}"] * bool(mark.files) + about_files(mark)
    lines.append(f"Status: {mark.status}")
    if mark.score is None:
        lines.append("The grading machine could not run your work. This is not a score of zero.")
    else:
        lines.append(f"Score: {mark.score:g} of {max_score(assignment):g}")
    return [printable(line) for line in lines]


def feedback(assignment: Assignment, student: str, mark: Mark) -> str:
    lines = [printable(f"{assignment.title}: {student}"), *heading(assignment, mark)]
    for task in mark.tasks:
        lines += ["", task.question.task.name]
        if len({file for each in mark.tasks for file in each.files}) > 1:
            lines.append(printable(f"  File: {', '.join(task.files)}"))
        lines += [f"  ! {printable(note)}" for note in task.notes]
        for verdict in task.verdicts:
            worth = task.question.task.points[verdict.quantity]
            lines.append(f"  {verdict.quantity}: {task.points(verdict):g} of {worth:g}")
            for text in comments(task, verdict):
                lines.append(
                    textwrap.indent(textwrap.fill(text, 84, break_on_hyphens=False), " " * 6)
                )
    return "\n".join(lines) + "\n" + SIGNATURE


def class_summary(
    assignment: Assignment,
    scores: list[float | None],
    mistakes: list[str],
    look: list[str],
    edits: list[str],
    warnings: list[str],
) -> str:
    scored = [score for score in scores if score is not None]
    lines = [f"{assignment.title}: {len(scored)} of {len(scores)} submissions scored"]
    if scored:
        lines[0] += f", mean {sum(scored) / len(scored):.3g} of {max_score(assignment):g}"
    common = common_failures(look, mistakes, len(scores))
    lines += ["", *common] * bool(common)
    counts = Counter(id for id in mistakes if id in MISTAKES)
    lines += ["", "Commonest mistakes"] * bool(counts)
    for id, count in counts.most_common():
        lines.append(f"{count:5}  {id}: {MISTAKES[id].partition('. ')[0]}.")
    for title, items in ("Worth a look", look), ("Changed by hand, and kept", edits):
        lines += ["", title, *(f"  {item}" for item in items)] * bool(items)
    if any(": not graded: " in item for item in look):
        lines += [
            "",
            "Blank scores are this machine's fault. Install what is missing and run again.",
        ]
    lines += ["", *warnings] * bool(warnings)
    return "\n".join(map(printable, lines)) + "\n"
