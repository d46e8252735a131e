"""Installed packages, which get zipped with a student's work and are not their code.

An environment is known by the files that its tool leaves in it, whatever the folder is called.
"""

from collections.abc import Collection
from typing import Any

from .sources import SUFFIXES

Parts = tuple[str, ...]
# What a tool keeps beside its marker. `python -m venv .` puts these among the student's own files.
BESIDE = {
    "pyvenv.cfg": (
        *("pyvenv.cfg", "CACHEDIR.TAG", "bin", "Scripts", "lib", "Lib", "lib64"),
        *("include", "Include", "share", "etc", "man"),
    ),
    "renv.lock": ("renv",),
}


def installed(names: Collection[str]) -> set[str]:
    """Which of the names in one folder belong to an environment.

    >>> sorted(installed(["pyvenv.cfg", "lib", "hw.py"])), installed(["lib", "hw.py"])
    (['lib', 'pyvenv.cfg'], set())
    """
    if "conda-meta" in names:
        return {name for name in names if not name.lower().endswith(SUFFIXES)}
    is_r_package = "DESCRIPTION" in names and "Meta" in names  # installing one writes Meta
    is_renv = "activate.R" in names and any(n in names for n in ("library", "settings.json"))
    if is_r_package or is_renv:
        return set(names)
    return {
        name for marker, own in BESIDE.items() if marker in names for name in own if name in names
    }


def outside_environments(paths: list[Parts]) -> set[Parts]:
    """For a zip, which lists its paths in any order and need not list its folders."""
    tree: dict[str, Any] = {}
    for path in paths:
        folder = tree
        for part in path:
            folder = folder.setdefault(part, {})

    folders = [tree]
    for folder in folders:
        for name in installed(folder):
            del folder[name]
        for name, inside in list(folder.items()):
            if is_environment(inside):
                del folder[name]
        folders += folder.values()

    def remains(path: Parts) -> bool:
        folder = tree
        for part in path:
            if part not in folder:
                return False
            folder = folder[part]
        return True

    return set(filter(remains, paths))


def is_environment(names: Collection[str]) -> bool:
    """Whether a folder with these names holds nothing else, and so is not a student either."""
    return 0 < len(names) == len(installed(names))
