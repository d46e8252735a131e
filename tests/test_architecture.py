"""Imports run one way: support ← mathematics ← words and pictures ← checking ← command line."""

import ast
from importlib.util import resolve_name

import pytest
from helpers import ROOT

import slr

WORDS = {"interpretation", "explanation", "explanation_steps", "plots"}
FILES = [path for path in sorted((ROOT / "slr").rglob("*.py")) if path != ROOT / "slr/__init__.py"]


def layer(module):
    name = (module.split(".") + ["__init__"])[1]
    if name in WORDS:
        return 2
    return {"support": 0, "checking": 3, "cli": 4, "__main__": 4, "__init__": 4}.get(name, 1)


def own_imports(path):
    """The modules of slr that a file imports, at the top or inside a function."""
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{base}.{alias.name}" for alias in node.names]
        yield from (name for name in names if name.split(".")[0] == "slr")


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(ROOT)))
def test_no_module_imports_from_a_later_layer(path):
    own = layer(".".join(path.relative_to(ROOT).with_suffix("").parts))
    assert [name for name in own_imports(path) if layer(name) > own] == []


def test_simple_stands_alone():
    assert list(own_imports(ROOT / "slr/simple.py")) == []


def test_the_reading_order_names_all_the_mathematics():
    names = {path.name for path in (ROOT / "slr").glob("[!_]*.py")}
    assert {name for name in names if name not in slr.__doc__} <= {"cli.py", "explanation_steps.py"}


def test_public_names():
    assert all(hasattr(slr, name) for name in dir(slr)) and "bootstrap" in dir(slr)
    assert not hasattr(slr, "glm")
