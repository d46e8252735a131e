"""grades.csv, a feedback file for each student, and the class summary."""

import csv
import io
import os
import re
import signal
import tempfile
import textwrap
import threading
from collections import Counter
from pathlib import Path

from ..diagnosis import Verdict, explain
from ..mistakes import MISTAKES
from .assignment import Assignment
from .marking import Mark, TaskMark

SIGNATURE = "\nGraded by slr.\n"  # tells our feedback files from any that the instructor adds


def printable(text: str) -> str:
    r"""One line, with nothing in it that a terminal would obey.

    >>> printable("Zoë\x1b[2J\n")
    'Zoë?[2J?'
    """
    return "".join(character if character.isprintable() else "?" for character in text)


def cell(text: str) -> str:
    """Text that a spreadsheet will not take for a formula, even if it splits at semicolons."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", printable(text))


def max_score(assignment: Assignment) -> float:
    return sum(sum(task.points.values()) for task in assignment.tasks)


def grades(assignment: Assignment, marks: list[Mark]) -> str:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["student", "score", "max_score", "status", "mistakes"])
    for mark in marks:
        score, most = "" if mark.score is None else f"{mark.score:g}", f"{max_score(assignment):g}"
        student, mistakes = cell(mark.submission.student), " ".join(mark.mistakes)
        writer.writerow([student, score, most, cell(mark.status), mistakes])
    return text.getvalue()


def comments(task: TaskMark, verdict: Verdict) -> list[str]:
    return [] if task.notes and verdict.kind == "missing" else explain(verdict)


def heading(assignment: Assignment, mark: Mark) -> list[str]:
    lines = [f"File: {mark.submission.file}"] * bool(mark.submission.file)
    lines.append(f"Status: {mark.status}")
    if mark.score is None:
        lines.append("The grading machine could not run your work. This is not a score of zero.")
    else:
        lines.append(f"Score: {mark.score:g} of {max_score(assignment):g}")
    return [printable(line) for line in lines]


def feedback(assignment: Assignment, mark: Mark) -> str:
    lines = [
        printable(f"{assignment.title}: {mark.submission.student}"),
        *heading(assignment, mark),
    ]
    for task in mark.tasks:
        lines += ["", task.question.task.name, *(f"  ! {printable(note)}" for note in task.notes)]
        for verdict in task.verdicts:
            worth = task.question.task.points[verdict.quantity]
            lines.append(f"  {verdict.quantity}: {task.points(verdict):g} of {worth:g}")
            for text in comments(task, verdict):
                lines.append(
                    textwrap.indent(textwrap.fill(text, 84, break_on_hyphens=False), " " * 6)
                )
    return "\n".join(lines) + "\n" + SIGNATURE


def summary(assignment: Assignment, marks: list[Mark], warnings: list[str]) -> str:
    scores = [mark.score for mark in marks if mark.score is not None]
    lines = [f"{assignment.title}: {len(scores)} of {len(marks)} submissions scored"]
    if scores:
        lines[0] += f", mean {sum(scores) / len(scores):.3g} of {max_score(assignment):g}"
    mistakes = Counter(id for mark in marks for id in mark.mistakes)
    lines += ["", "Commonest mistakes"] * bool(mistakes)
    for id, count in mistakes.most_common():
        lines.append(f"{count:5}  {id}: {MISTAKES[id].partition('. ')[0]}.")
    look = []
    for mark in marks:
        verdicts = [verdict for task in mark.tasks for verdict in task.verdicts]
        reasons = [f"{v.quantity} fits no known mistake" for v in verdicts if v.kind == "unknown"]
        if reasons := [mark.status] * (mark.status != "graded") + reasons[:1]:
            look.append(f"  {mark.submission.student}: {'; '.join(reasons)}")
    lines += ["", "Worth a look", *look] * bool(look)
    if len(scores) < len(marks):
        lines += [
            "",
            "Blank scores are this machine's fault. Install what is missing and run again.",
        ]
    lines += ["", *warnings] * bool(warnings)
    return "\n".join(map(printable, lines)) + "\n"


def write_results(out: Path, assignment: Assignment, marks: list[Mark], overview: str) -> None:
    """Write everything to one side, then move it into place without being interrupted."""
    files, taken = {}, set()
    for mark in marks:
        name = stem = re.sub(r"[^\w ()'.,-]|^[. -]", "_", mark.submission.student)[:60]
        copies = 1
        while name.casefold() in taken:
            name = f"{stem} ({(copies := copies + 1)})"
        taken.add(name.casefold())
        files[out / "feedback" / f"{name}.txt"] = feedback(assignment, mark)
    files |= {out / "summary.txt": overview, out / "grades.csv": grades(assignment, marks)}
    (out / "feedback").mkdir(parents=True, exist_ok=True)
    stale = [
        path
        for path in (out / "feedback").glob("*.txt")
        if path not in files and path.is_file() and path.read_bytes().endswith(SIGNATURE.encode())
    ]
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=out) as staging:
        for i, text in enumerate(files.values()):
            Path(staging, str(i)).write_text(text, encoding="utf-8")
        stops = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        main = threading.current_thread() is threading.main_thread()  # only it can set handlers
        handlers = {stop: signal.signal(stop, signal.SIG_IGN) for stop in stops if main}
        try:
            for path in stale:
                path.unlink()
            for i, path in enumerate(files):
                os.replace(Path(staging, str(i)), path)
        finally:
            for stop, handler in handlers.items():
                signal.signal(stop, handler)
