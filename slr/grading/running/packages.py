"""What this machine lacks must cost no student a mark.

Before the class is run, its languages and imports are tried in the sandbox. Afterwards, of an
import that failed: was it needed, is it misspelt, or should this machine have the package?
"""

import json
import pkgutil
import re
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from ...base.errors import InputError, listing
from ...base.spelling import is_slip_for
from ..handed_in.sources import Source
from ..handed_in.submissions import Program, Submission
from . import sandbox
from .interpreters import FIND_MODULES, Language, find_modules

# Python names a submodule only when its package is there, and then the typing is the student's.
NO_PACKAGE = re.compile(r"No module named '(?!slr')(\w+)'|there is no package called .([\w.]+)")
IMPORT = re.compile(r"(import|from) ")
IMPORTED = re.compile(r"(?m)(?:^|[;:])[ \t]*(?:from +(\w+)[\w.]* +import\b|import +([\w., ]+))")
NO_NAME = re.compile(
    r"name '(\w+)' is not defined|find function .([^\"]+)|object .(\S+). not found"
)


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
    clauses = [a or b for a, b in IMPORTED.findall(program.source.code)]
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


def without_idle_imports(errors: list[str], source: Source) -> list[str]:
    """A missing package has cost nothing unless some other statement fails for want of a name."""
    others = [error for error in errors if not NO_PACKAGE.search(error)]
    wanted = {match[1] or match[2] or match[3] for match in map(NO_NAME.search, others) if match}
    lines = source.code.splitlines()
    if source.language == "R":  # a package may be what lacks, or be called by its own name
        packages = (match[2] for match in map(NO_PACKAGE.search, errors) if match)
        is_needed = bool(wanted) or any(f"{package}::" in source.code for package in packages)
    else:  # Python's imports say which names they give
        imports = " ".join(line for line in lines if IMPORT.match(line.lstrip()))
        is_needed = bool(wanted & set(re.findall(r"\w+", imports)) or wanted and "*" in imports)
        is_needed |= any(line[:1].isspace() and IMPORT.match(line.lstrip()) for line in lines)
    return errors if is_needed else others


def lacking(errors: list[str], language: str) -> list[str]:
    """The packages in these errors that the machine should have."""
    names = [match[1] or match[2] for match in map(NO_PACKAGE.search, errors) if match]
    others = installed(language)
    return [name for name in names if not any(is_slip_for(name, o) for o in others - {name})]


@cache
def installed(language: str) -> frozenset[str]:
    if language == "Python":
        return sys.stdlib_module_names | {module.name for module in pkgutil.iter_modules()}
    names: set[str] = set()
    r = sandbox.r()
    for folder in r.needs if r else ():
        with suppress(OSError):
            names |= {file.parent.name for file in Path(folder).glob("*/DESCRIPTION")}
    return frozenset(names)
