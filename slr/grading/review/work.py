"""A student's work as a person reads it: the files, what each line showed, and the figures.

It is plain JSON, and holds only text and PNG images. All but the files came out of the sandbox.
"""

import base64
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from ..choosing import Reply
from ..handed_in.submissions import Program
from ..questions.datasets import Question
from ..running.machine import Attempt, Machine, MachineFault
from ..running.records import Record, Run
from .readable import readable

FILE_CHARACTERS = 2**20
OUTPUT_CHARACTERS = 100_000  # of one file in one task, shared among its lines
LINE_CHARACTERS = 2000
MOST_LINES = 500  # with output; the last ones are kept
VARIABLE_CHARACTERS = 600  # a longer one is data, and not an answer
MOST_FIGURES = 12
PNG_BYTES = 2**20
PNG_PIXELS = 4000  # along a side. A small file can unpack to an image that fills the memory
PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
PLACED = re.compile(r"(?s)(?:([^:]*\bline \d+): )?(.*)")


def work_of(
    programs: Sequence[Program],
    questions: list[Question],
    replies: list[list[Reply]],
    machine: Machine,
) -> dict[str, Any]:
    """`replies` has those of the files to each question, as far as they could be run."""
    files = []
    for program in programs:
        own = [reply for theirs in replies for reply in theirs if reply.program is program]
        by_task = [(r.subject.task, output_of(r.attempt.runs, [*r.errors, r.fault])) for r in own]
        scripts = [output for task, output in by_task if not task.function]
        is_shared = all(output == scripts[0] for output in scripts)
        outputs: dict[str | None, dict[str, str]] = {
            None if is_shared and not task.function else task.name: output
            for task, output in by_task
        }
        drawings = drawings_of(program, questions, machine)
        if drawings and not scripts:  # then only the drawing has run it as a script
            outputs[None] = output_of(drawings[0].runs, [])
        lines = [
            {"task": task, "place": place, "text": shown}
            for task, output in outputs.items()
            for place, shown in output.items()
        ]
        figures = figures_of([run for attempt in drawings for run in attempt.runs])
        blocks = list(blocks_of(program))
        files.append({"name": program.file, "blocks": blocks, "output": lines, "figures": figures})
    return {"files": files}


def blocks_of(program: Program) -> Iterator[Record]:
    room = FILE_CHARACTERS
    for block in program.source.blocks:
        if room > 0:
            yield block._asdict() | {"text": shortened(block.text, room)}
        room -= len(block.text)


def shortened(whole: str, room: int) -> str:
    """Without its middle, and without the half characters that JSON can hold and UTF-8 cannot."""
    if len(whole) > room:
        whole = f"{whole[: room // 2]}\n[…]\n{whole[len(whole) - room // 2 :]}"
    return whole.encode(errors="replace").decode()


def output_of(runs: list[Run], errors: list[str]) -> dict[str, str]:
    """What happened at each place, on the first data set."""
    first, *later = runs or [Run()]
    pieces = list(pieces_of(first))
    elsewhere = {error for run in later for error in run.errors}
    errors = first.errors + [error for error in errors if error not in elsewhere]
    for error in dict.fromkeys(filter(None, errors)):
        if found := PLACED.fullmatch(error):
            pieces.append((found[1] or "", f"\nError: {found[2]}\n"))
    by_place: dict[str, list[str]] = {}
    for place, piece in pieces:
        by_place.setdefault(shortened(place, 100), []).append(piece)
    shown = [(place, "".join(some).strip("\n")) for place, some in by_place.items()]
    shown = [(place, whole) for place, whole in shown if whole.strip()][-MOST_LINES:]
    room = min(LINE_CHARACTERS, OUTPUT_CHARACTERS // max(len(shown), 1))
    return {place: shortened(whole, room) for place, whole in shown}


def pieces_of(run: Run) -> Iterator[tuple[str, str]]:
    for step in run.steps:
        for place, value in step.output:
            yield place, value if isinstance(value, str) else f"{readable(value)}\n"
        for name, value in step.assigned.items():
            if 0 < len(shown := readable(value)) <= VARIABLE_CHARACTERS:
                gap = "\n" if "\n" in shown else " "
                yield step.place, f"{name} ={gap}{shown}\n"
    if run.steps and (returned := readable(run.returned)):
        yield run.steps[-1].place, f"Returned:\n{returned}\n"


def drawings_of(program: Program, questions: list[Question], machine: Machine) -> list[Attempt]:
    """Drawing has a process of its own, so that it can change no mark, however slow it is."""
    jobs = [question.job for question in questions if question.task.by_hand]
    with suppress(MachineFault):  # the marking has met it too, and tells of it
        return machine.draw(program, jobs)
    return []


def figures_of(runs: Sequence[Run]) -> list[Record]:
    places: dict[bytes, str] = {}
    for png, place in (figure for run in runs for figure in run.figures.items()):
        if is_png(png):
            places.setdefault(png, shortened(place, 100))
    kept = list(places.items())[:MOST_FIGURES]
    return [{"place": place, "png": base64.b64encode(png).decode()} for png, place in kept]


def is_png(content: bytes) -> bool:
    sides = (int.from_bytes(content[start : start + 4]) for start in (16, 20))
    is_modest = len(content) <= PNG_BYTES and all(0 < side <= PNG_PIXELS for side in sides)
    return content.startswith(PNG_START) and is_modest
