"""An import that fails: was it needed, is it misspelt, or does this machine lack the package?"""

import pkgutil
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from ...base.spelling import is_slip_for
from ..handed_in.sources import Source
from . import sandbox

# Python names a submodule only when its package is there, and then the typing is the student's.
NO_PACKAGE = re.compile(r"No module named '(?!slr')(\w+)'|there is no package called .([\w.]+)")
IMPORT = re.compile(r"(import|from) ")
NO_NAME = re.compile(
    r"name '(\w+)' is not defined|find function .([^\"]+)|object .(\S+). not found"
)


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
