"""Try the class's languages in the sandbox, so that what it lacks costs no student a mark."""

import json
import re
import subprocess
from pathlib import Path

from ...base.errors import InputError, listing
from ..handed_in.submissions import Program, Submission
from . import sandbox
from .interpreters import FIND_MODULES, Language, find_modules

IMPORT = re.compile(r"(?m)(?:^|[;:])[ \t]*(?:from +(\w+)[\w.]* +import\b|import +([\w., ]+))")


def require_languages(submissions: list[Submission], private: list[Path]) -> None:
    programs = [program for each in submissions for program in each.programs]
    in_python = [program for program in programs if program.source.language == "Python"]
    if in_python:
        require_python(in_python, private)
    if len(in_python) < len(programs) and (r := sandbox.r()):
        run_inside("R", r, ["-e", "library(stats)"], private)


def require_python(programs: list[Program], private: list[Path]) -> None:
    names = {name for program in programs for name in imports(program)} - {"slr"}
    secrets = {path.resolve() for path in private}
    expected = [
        name
        for name, places in find_modules(names).items()
        if secrets.isdisjoint(Path(place).resolve() for place in places if place)
    ]
    # numpy shows whether compiled code finds its libraries.
    program = f"{FIND_MODULES}import numpy"
    answer = run_inside("Python", sandbox.python(), ["-c", program, *expected], private)
    if lost := sorted(set(expected) - json.loads(answer.splitlines()[-1]).keys()):
        raise InputError(
            f"Submissions import {listing(lost)}, which Python finds here but not in the sandbox. "
            "It shows nothing from your home folder itself or a folder with the course's files, "
            "nor a package with no __init__.py that is not installed. Install them with pip "
            "(without -e), or move them to a folder of their own on PYTHONPATH. If students are "
            "not meant to have them, take their folder off PYTHONPATH."
        )


def imports(program: Program) -> set[str]:
    """The top-level names that a file imports, other than the student's own files."""
    clauses = [a or b for a, b in IMPORT.findall(program.source.code)]
    names = {name for clause in clauses for name in re.findall(r"(?:^|,) *(\w+)", clause)}
    return names - {Path(part).stem for file in program.modules for part in Path(file).parts}


def run_inside(name: str, language: Language, arguments: list[str], private: list[Path]) -> str:
    command = [*sandbox.confinement(language.needs, private), *language.command, *arguments]
    environment = language.environment | {"HOME": sandbox.SCRATCH}
    trial = subprocess.run(
        command, env=environment, capture_output=True, errors="replace", stdin=subprocess.DEVNULL
    )
    if trial.returncode:
        why = " ".join(trial.stderr.split())[-300:]
        raise InputError(
            f"{name} ({language.command[0]}) does not start in the sandbox ({why}). Nobody has "
            "been marked. Use an installation that keeps its files in its own folder."
        )
    return trial.stdout
