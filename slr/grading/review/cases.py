"""One question across the class, as the page shows it, and decisions on it."""

import re
from collections import Counter
from dataclasses import asdict
from typing import Any

from ...base.errors import InputError
from ..output.decisions import Decision, Ruling, Standing
from ..output.gradebook import Gradebook
from ..output.record import Reading, Student, digest

KINDS = {
    "right": "right",
    "follows": "follows from an earlier mistake",
    "unknown": "wrong, by no known mistake",
    "rounded": "rounded too far",
    "constant": "typed in, not calculated",
    "missing": "no answer found",
}
PLACE = r"(?:(?:cell|chunk) \d+, )?line \d+"


def question(book: Gradebook, number: int | None) -> dict[str, Any]:
    """Every student's mark on one part: by default, the first part on which any is open."""
    students, standings = book.record.students, book.standings()
    parts = [
        asdict(rulings[0].part) | {"open": sum(bool(each.doubt) for each in rulings)}
        for rulings in zip(*(standing.rulings for standing in standings.values()))
    ]
    if number is None:
        number = next((i for i, part in enumerate(parts) if part["open"]), 0)
    cases = [case(label, students[label], standings[label], number) for label in standings]
    title = book.record.edition.title
    return {"title": title, "parts": parts, "number": number, "cases": in_order(cases)}


def case(label: str, student: Student, standing: Standing, number: int) -> dict[str, Any]:
    ruling = standing.rulings[number]
    reading, decision, is_whole = ruling.reading, ruling.decision, not ruling.part.name
    shares = (f"{r.part.name} {'open' if r.doubt else f'{r.points:g}'}" for r in standing.rulings)
    doubt = ruling.doubt or reading.doubt
    notes = student.notes.get(ruling.part.task, []) if reading.points < ruling.part.worth else []
    return {
        "student": label,
        "status": student.status,
        "is_late": student.is_late,
        "feedback": [text for text in [*reading.comments, *notes] if text not in doubt],
        "work": student.work,
        "points": standing.score if is_whole else ruling.points,
        "shares": ", ".join(list(shares)[:-1]) if is_whole else "",
        "is_open": bool(ruling.doubt),
        "doubt": doubt,
        "reading": vars(reading),
        "verdict": verdict(reading),
        "places": re.findall(PLACE, f"{reading.place} {doubt}"),
        "like": likeness(doubt, reading) or student.status,
        "decision": decision and {"points": decision.points, "comment": decision.comment},
        "stamp": stamp(student, ruling),
    }


def verdict(reading: Reading) -> str:
    return ", ".join(reading.mistakes) or KINDS.get(reading.kind, reading.kind)


def likeness(doubt: str, reading: Reading) -> str:
    """Marks with one likeness can share a decision. A wrong value is itself the kind of mistake."""
    value = reading.value if reading.kind in ("unknown", "rounded") else ""
    return " · ".join(filter(None, [in_general(doubt), verdict(reading), value]))


def in_general(doubt: str) -> str:
    """A doubt, without the places and names that are one student's own.

    >>> in_general("an error may have cost it (cell 2, line 3: NameError: no name 'b1')")
    'an error may have cost it (NameError: no name …)'
    >>> in_general("line 9, b1 has another value")
    'a second answer has another value'
    """
    doubt = re.sub(
        r"(?s).* has another value$", "a second answer has another value", doubt, count=1
    )
    return re.sub(r"'[^']*'|‘[^’]*’", "…", re.sub(PLACE + ":? ?", "", doubt))


def in_order(cases: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Groups with an open mark first, then lost points, and the larger group before the smaller."""
    sizes = Counter(each["like"] for each in cases)
    waiting = {each["like"] for each in cases if each["is_open"]}
    best = {each["like"]: each["reading"]["points"] for each in cases}

    def rank(each: dict[str, Any]) -> tuple[object, ...]:
        like = each["like"]
        return like not in waiting, best[like], -sizes[like], like, not each["is_open"]

    return sorted(cases, key=rank)


def stamp(student: Student, ruling: Ruling) -> str:
    """A page sends this back with a decision, to show that it saw the mark as it now stands."""
    return digest(repr((student.code, ruling.part, ruling.reading, ruling.decision)).encode())[:16]


def decide(book: Gradebook, number: int, changes: list[dict[str, str]]) -> None:
    """All of the changes are made, or none."""
    decisions = []
    for change in changes:
        label = change["student"]
        ruling = book.decisions.standing(label).rulings[number]
        if stamp(book.record.students[label], ruling) != change["stamp"]:
            raise InputError(
                f"{label}'s mark has changed since this page showed it, in another tab or on "
                "disk. Nothing was written. Look at it as it now stands, and decide again."
            )
        decisions.append(Decision(label, *ruling.part.mark, change["points"], change["comment"]))
    book.decide(decisions)
