"""How to start Python and R, and which files each needs in order to find its packages."""

import json
import os
import pkgutil
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# Not all of an installation's folder, which may be a home or a course folder.
INSTALLED = ("bin", "lib", "lib64", "pyvenv.cfg", "etc/fonts", "share/zoneinfo")
PYTHON = [sys.executable, "-P", "-X", "utf8"]
# Programs that answer in their last line. Finding a module does not run it.
SEARCH_PATH = "import json, sys; print(); print(json.dumps(sys.path))"
FIND_MODULES = """
import importlib.util, json, sys
specs = [importlib.util.find_spec(name) for name in sys.argv[1:] if name not in sys.modules]
places = {s.name: list(s.submodule_search_locations or [s.origin]) for s in specs if s}
print(); print(json.dumps(places))
"""
R_FOLDERS = "cat('', R.home(), .libPaths(), sep = '\\n')"


@dataclass(frozen=True)
class Language:
    command: list[str]
    harness: str  # the file that starts it
    needs: list[Path]  # what it must be able to read
    environment: dict[str, str]


def environment_for(program: Path | str) -> dict[str, str]:
    """Where it finds programs and compiled libraries. Each submission gets one core."""
    found = {"PATH": f"{Path(program).parent}:/usr/local/bin:/usr/bin:/bin"}
    if libraries := os.environ.get("LD_LIBRARY_PATH"):
        found["LD_LIBRARY_PATH"] = libraries
    return found | {"LANG": "C.UTF-8", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def ask(*command: str) -> list[str]:
    """What an interpreter prints outside the sandbox, as the instructor would run it."""
    return remembered_answer(command, os.getcwd(), frozenset(os.environ.items()))


@cache
def remembered_answer(
    command: tuple[str, ...], folder: str, variables: frozenset[tuple[str, str]]
) -> list[str]:
    answer = subprocess.run(
        command, cwd=folder, env=dict(variables), capture_output=True, stdin=subprocess.DEVNULL
    )
    return os.fsdecode(answer.stdout).splitlines()


def installation(prefix: Path) -> list[Path]:
    is_home = prefix.resolve() == Path.home().resolve()  # where bin holds the user's own scripts
    return [prefix / part for part in INSTALLED if not (is_home and part == "bin")]


def search_path() -> list[Path]:
    """With what PYTHONPATH, editable installs and uv's overlays add."""
    folders = json.loads(ask(*PYTHON, "-c", SEARCH_PATH)[-1])
    return [Path(folder) for folder in folders if os.path.exists(folder)]


def find_modules(names: Iterable[str]) -> dict[str, list[str]]:
    """Where each of these is, if Python can import it."""
    if not (wanted := sorted(filter(str.isidentifier, names))):
        return {}
    return dict(json.loads(ask(*PYTHON, "-c", FIND_MODULES, *wanted)[-1]))


def modules_in(folder: Path) -> list[Path]:
    """What can be imported from a folder, which may hold much else. slr is not for students."""
    names = {module.name for module in pkgutil.iter_modules([str(folder)])} - {"slr"}
    return [p for p in folder.glob("*") if p.name.partition(".")[0] in names and is_module(p)]


def python_packages(folder: Path) -> Iterator[Path]:
    """What Python needs for one entry of its search path."""
    distributions = list(folder.glob("*.dist-info"))
    if folder.is_file() or distributions:  # a zip, or a folder that an installer filled
        yield folder
        yield from (path for path in folder.glob("*") if path.is_symlink() and is_module(path))
    else:
        yield from modules_in(folder)
    for about in distributions:
        # uv can install each file as a link into the package's folder in its cache.
        if (metadata := about / "METADATA").is_symlink():
            yield from (metadata, metadata.resolve().parents[1])
        # An editable install may be found by a hook, and not by the search path.
        if (about / "direct_url.json").exists() and (names := about / "top_level.txt").exists():
            found = find_modules(set(names.read_text().split()) - {"slr"})
            yield from (Path(place) for places in found.values() for place in places)


def is_module(path: Path) -> bool:
    return path.suffix in (".py", ".so") or (path / "__init__.py").exists()


def python() -> Language:
    prefixes = {sys.prefix, sys.base_prefix, sys.base_exec_prefix}
    needs = [path for prefix in prefixes for path in installation(Path(prefix))]
    needs.append(Path(sys.executable))
    needs += [path for folder in search_path() for path in python_packages(folder)]
    environment = environment_for(sys.executable)
    environment |= {"PYTHONUSERBASE": site.getuserbase(), "MPLBACKEND": "Agg"}
    if folders := os.environ.get("PYTHONPATH"):
        absolute = map(os.path.abspath, folders.split(os.pathsep))  # the code starts elsewhere
        environment["PYTHONPATH"] = os.pathsep.join(absolute)
    return Language(PYTHON, "python_harness/__main__.py", needs, environment)


def r_packages(library: Path) -> list[Path]:
    """The whole library if it holds nothing else. renv's packages are links into its cache."""
    entries = list(library.glob("*"))
    packages = [path for path in entries if os.path.exists(path / "DESCRIPTION")]
    if packages != entries:
        return packages
    return [library, *(path for path in packages if path.is_symlink())]


def r() -> Language | None:
    if not (found := shutil.which("Rscript")):
        return None
    program = Path(found).resolve()
    folders = [line for line in ask(str(program), "-e", R_FOLDERS) if line.startswith("/")]
    if not folders:
        return None
    home, *libraries = map(Path, folders)
    needs = [program, home, *(path for library in libraries for path in r_packages(library))]
    if home.parent.name in ("lib", "lib64"):
        needs += installation(home.parents[1])
    environment = environment_for(program)
    environment |= {"R_LIBS": os.pathsep.join(folders[1:]), "LANGUAGE": "en"}
    return Language([str(program), "--vanilla"], "r_harness/start.R", needs, environment)
