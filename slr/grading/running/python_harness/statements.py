"""From cells of code to top-level statements, and the names used in them."""

import ast
import importlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

IMPORTS = (ast.Import, ast.ImportFrom)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
RUN_THEIR_CODE = ("time", "timeit", "capture", "prun")  # magics
IN_PYLAB = ("numpy", "numpy.fft", "numpy.random", "numpy.linalg")  # it passes on their functions
PYLAB = "import numpy, numpy as np, matplotlib, pylab, matplotlib.pyplot as plt"  # what %pylab does
PYLAB_STARS = "; from pylab import *; from numpy import *"
# A magic, a shell line, a call for help, or a cell that is indented as a whole.
MAYBE_IPYTHON = re.compile(r"(?m)(^|=)[ \t]*[%!?]|\?[ \t]*$|\A\n*[ \t]+\S")


class NoIPython(Exception):
    """The machine lacks the parser that a cell needs."""


@dataclass(eq=False)
class Statement:
    cell: str  # empty in a script
    node: ast.stmt
    is_echoed: bool  # whether its value is shown without print

    @property
    def place(self) -> str:
        return place_of(self.cell, self.node.lineno)

    @cached_property
    def code(self) -> str:
        return ast.unparse(self.node)

    @cached_property
    def names(self) -> set[str]:
        return {node.id for node in ast.walk(self.node) if isinstance(node, ast.Name)}


def place_of(cell: str, line: int | None) -> str:
    return ", ".join(filter(None, [cell, f"line {line}" if line else ""]))


def parse(cell: str, code: str) -> list[Statement]:
    """A notebook shows a cell's last value. A script may have been run a line at a time."""
    nodes = [part for node in tree_of(code).body for part in parts_of(node)]
    return [Statement(cell, node, is_echoed=not cell or node is nodes[-1]) for node in nodes]


def parts_of(node: ast.stmt) -> Iterator[ast.stmt]:
    """Split what is several statements in all but form, so that each can fail alone."""
    match node:
        case ast.Import(names):
            yield from (ast.copy_location(ast.Import([name]), node) for name in names)
        case ast.If(test, body, []) if ast.unparse(test) == "__name__ == '__main__'":
            for inner in body:
                guarded = (ast.If(test, [part], []) for part in parts_of(inner))
                yield from (ast.copy_location(each, inner) for each in guarded)
        case _:
            yield node


def tree_of(code: str) -> ast.Module:
    """IPython is slow to import, so it sees only the cells that are not plain Python."""
    try:
        return ast.parse(code)
    except SyntaxError:
        if not MAYBE_IPYTHON.search(code):
            raise
    try:
        transformers = importlib.import_module("IPython.core.inputtransformer2")
    except ImportError:
        raise NoIPython from None
    # IPython drops the blank lines at the top, which the student's line numbers count.
    top = code[: len(code) - len(code.lstrip())].count("\n")
    python: str = transformers.TransformerManager().transform_cell(code)
    tree = ast.parse("\n" * top + python)
    Magics().visit(tree)
    return tree


class Magics(ast.NodeTransformer):
    """Puts the code under %time and the like in the magic's place."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | list[ast.stmt]:
        match magic_in(node):
            case [name, _, body] if name in RUN_THEIR_CODE:
                return tree_of("\n" * node.lineno + body).body or node
            case ["time", line]:
                return tree_of("\n" * (node.lineno - 1) + line).body or node
            case ["pylab", line]:
                code = PYLAB if "--no-import-all" in line else PYLAB + PYLAB_STARS
                return tree_of("\n" * (node.lineno - 1) + code).body
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        """As in c = %time f()."""
        match magic_in(ast.Expr(node)):
            case ["time", line]:
                return ast.parse("\n" * (node.lineno - 1) + line.strip(), mode="eval").body
        return node


def magic_in(node: ast.AST) -> list[str]:
    """The name and line of a magic as IPython wrote it out, and a cell magic's body."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(_, "run_line_magic" | "run_cell_magic"), arguments)):
            return [str(each.value) for each in arguments if isinstance(each, ast.Constant)]
    return []


def nodes_in(statements: list[Statement]) -> Iterator[ast.AST]:
    """With those of the files that %%writefile cells write."""
    for statement in statements:
        yield from ast.walk(statement.node)
        match magic_in(statement.node):
            case ["writefile" | "file", _, body]:
                with suppress(*UNPARSABLE):
                    yield from nodes_in(parse("", body))


def names_used(statements: list[Statement]) -> Iterator[str]:
    """Everything imported or reached through an import, in full: numpy.polyfit."""
    nodes = list(nodes_in(statements))
    imported, starred, names = {}, [], []
    for node in nodes:
        if isinstance(node, IMPORTS):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                names.append(prefix + alias.name)
                imported[alias.asname or alias.name] = prefix + alias.name
                imported.setdefault(root := alias.name.split(".")[0], prefix + root)
                starred += [prefix] if alias.name == "*" else []
    own = own_names(nodes)
    for node in nodes:
        if isinstance(node, ast.Attribute | ast.Name):
            root, dot, rest = ast.unparse(node).partition(".")
            if root in imported:
                names += [f"{imported[root]}.{rest}"] if rest else []
            elif root.isidentifier() and root not in own:
                names += [prefix + root + dot + rest for prefix in starred]
        elif isinstance(node, ast.Call):
            called = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
            if called in ("__import__", "import_module", "getattr"):
                names += [str(a.value) for a in node.args[:2] if isinstance(a, ast.Constant)]
    for name in set(names):
        yield from (name, *behind_pylab(name))


def own_names(nodes: list[ast.AST]) -> set[str]:
    """The student's functions and variables. In cov = cov(x, y), cov is still a package's."""
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    variables = {node.arg for node in nodes if isinstance(node, ast.arg)}
    variables |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    called = {getattr(node.func, "id", "") for node in nodes if isinstance(node, ast.Call)}
    return defined | (variables - called)


def behind_pylab(name: str) -> list[str]:
    """
    >>> behind_pylab("pylab.lstsq"), behind_pylab("matplotlib.pylab.np.cov")
    (['numpy.linalg.lstsq'], ['numpy.cov'])
    """
    if not (found := re.fullmatch(r"(?:matplotlib\.)?pylab\.(?:np\.)?((\w+).*)", name)):
        return []
    homes = (home for home in IN_PYLAB if found[2] in dir(importlib.import_module(home)))
    return [f"{home}.{found[1]}" for home in homes][:1]
