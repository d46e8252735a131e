"""The words of the results: a student's feedback, and the class summary."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from ...base.errors import listing
from ...display.r_format import printable
from ...marking.diagnosis import Verdict, advice
from ...marking.mistakes import MISTAKES
from ..scoring import Mark, TaskMark
from .decisions import Ruling, Standing
from .record import Record, Student
from .sheet import cell

SIGNATURE = "\nGraded by slr.\n"
COMMONEST = 5


def about_files(mark: Mark) -> list[str]:
    """Whatever was handed in as an answer and did not count."""
    lines = [
        f"{task.question.task.name} has several answers: {', '.join(task.files)} was marked, "
        f"and not {', '.join(task.passed_over)}"
        for task in mark.tasks
        if task.passed_over
    ]
    return lines + (list(mark.submission.problems) if mark.submission.programs else [])


def comments(task: TaskMark, verdict: Verdict) -> list[str]:
    """What was read, and what is wrong with it."""
    finding = task.findings[verdict.quantity]
    lines = [f"Read from {finding.source}."] if finding.source else []
    if finding.is_typed:
        lines.append("This number is typed in, and nothing that the code calculates shows it.")
    elif verdict.kind != "missing":
        lines += advice(verdict)
    elif not finding.source:
        lines.append("Not given.")
    return list(map(printable, lines))


def indented(text: str) -> str:
    return textwrap.indent(textwrap.fill(printable(text), 84, break_on_hyphens=False), " " * 6)


def about_mark(ruling: Ruling) -> Iterator[str]:
    """Where a person has given other points, slr's own reasons no longer apply."""
    reading, decision = ruling.reading, ruling.decision
    yield printable(f"  {ruling.part.name}: {ruling.points:g} of {ruling.part.worth:g}")
    if ruling.points == reading.points:
        yield from map(indented, reading.comments)
    if ruling.doubt:
        yield indented(f"Your instructor will settle this mark, because {ruling.doubt}.")
    elif decision:
        yield indented(f"From your instructor: {decision.comment or 'these points'}")


def about_score(student: Student, standing: Standing, most: float) -> Iterator[str]:
    if standing.score is None:
        yield "The grading machine could not run your work. This is not a score of zero."
    else:
        yield f"Score: {standing.text} of {most:g}"
    if standing.open:
        yield f"This is not final: {standing.open} of your marks wait for your instructor."
    if decision := standing.rulings[-1].decision:
        if decision.points:
            yield "Your instructor has set this score, in place of the sum of the marks below."
        if decision.comment:
            yield printable(f"From your instructor: {decision.comment}")


def feedback(record: Record, label: str, standing: Standing) -> str:
    student, marks = record.students[label], standing.rulings[:-1]
    score = list(about_score(student, standing, record.most))
    if student.text:  # an earlier release wrote it, and a person may have added to it
        decided = [line for ruling in marks if ruling.decision for line in about_mark(ruling)]
        said = "\n".join(score + decided)
        text = re.sub(
            r"(?m)^(Score: |The grading machine ).*", lambda _: said, student.text, count=1
        )
        return text if said in text else f"{said}\n\n{text}"
    name = student.name if label == cell(student.name) else label
    top = [f"{record.edition.title}: {name}"]
    top += [f"File: {', '.join(student.files)}"] if student.files else []
    lines = [*map(printable, [*top, *student.remarks, f"Status: {student.full_status}"]), *score]
    shown = (r for r in marks if r.part.key in student.readings or r.part.by_hand or r.decision)
    for task, rulings in groupby(shown, lambda ruling: ruling.part.task):
        lines += [
            "",
            printable(task),
            *(f"  ! {printable(n)}" for n in student.notes.get(task, ())),
        ]
        lines += [line for ruling in rulings for line in about_mark(ruling)]
    return "\n".join(lines) + "\n" + SIGNATURE


def common_failures(students: list[Student]) -> Iterator[str]:
    """When most of a class fails in one way, the assignment is the likelier cause."""
    counts: Counter[str] = Counter()
    for student in students:
        notes = (note for notes in student.notes.values() for note in notes)
        counts.update({*student.mistakes, *(note.partition(": ")[2] for note in notes)} - {""})
    for failure, count in counts.most_common(1):
        if count > max(len(students) / 2, 1):
            yield (
                f"Warning: {count} of {len(students)} submissions fail in the same way: "
                f"{failure[:200]}. Check the assignment, its files and this machine."
            )


def counts(record: Record, standings: dict[str, Standing]) -> Iterator[str]:
    worked = record.graded
    scores = [s for label in worked if isinstance(s := standings[label].score, int | float)]
    mean = f", mean {sum(scores) / len(scores):.3g} of {record.most:g}" if scores else ""
    yield f"{record.edition.title}: {len(scores)} of {len(worked)} submissions scored{mean}"
    groups: dict[str, list[str]] = {}
    for label in standings:
        student = record.students[label]
        kinds = {
            "late": student.is_late,
            "with files that were not marked (see their feedback)": student.remarks,
            student.status: not student.readings and not student.text,
        }
        for kind in filter(kinds.get, kinds):
            groups.setdefault(kind[:150], []).append(label)
    for kind, labels in sorted(groups.items(), key=lambda group: -len(group[1]))[:10]:
        yield f"{len(labels):5}  {kind}: {listing(labels)}"


def summary(record: Record, standings: dict[str, Standing], about_upload: list[str]) -> str:
    students = list(record.graded.values())
    mistakes = Counter(id for student in students for id in student.mistakes if id in MISTAKES)
    commonest = [
        f"{count:5}  {id}: {MISTAKES[id].partition('. ')[0]}."
        for id, count in mistakes.most_common(COMMONEST)
    ]
    waiting = [standing.open for standing in standings.values() if standing.open]
    steps = []
    if waiting:
        steps.append(
            f"{sum(waiting)} open mark(s) wait for you, and hold back {len(waiting)} score(s). "
            "Settle them with slr review, on this folder."
        )
    if any(student.score is None for student in students):
        steps.append(
            "Blank scores are this machine's fault. Install what is missing, and run again."
        )
    steps += about_upload
    sections = [
        list(counts(record, standings)),
        [*common_failures(students), *record.warnings],
        commonest and ["Commonest mistakes", *commonest],
        ["What to do next", *(f"  {step}" for step in steps)],
    ]
    wrapper = textwrap.TextWrapper(100, subsequent_indent=" " * 7, break_on_hyphens=False)
    blocks = ("\n".join(wrapper.fill(printable(line)) for line in lines) for lines in sections)
    return "\n\n".join(filter(None, blocks)) + "\n"
