"""From a file that was handed in to its language and its cells of code.

Magics and R Markdown are left as they are: IPython and knitr read them, in the sandbox.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import PurePosixPath
from typing import Any, NamedTuple

SUFFIXES = (".py", ".ipynb", ".r", ".rmd", ".qmd")
PYTHON_CHUNK = re.compile(r"(?ms)^```+ *\{python\b([^\n]*)\n(.*?)^```")
NOT_EVALUATED = re.compile(r"(?im)\A.*\beval *= *F|^#\| *eval: *false")
WINDOWS_PATH = re.compile(r"""(["'])[A-Za-z]:\\[^"'\n]{0,300}(?<!\\)\1""")
FENCE = re.compile(r"[\t >]*(```+)\s*(\{|$)")
PASTED_IMAGE = re.compile(r"(?<=;base64,)[\w+/=]{100,}")


class Block(NamedTuple):
    """A stretch of the file, for a person to read."""

    kind: str  # "code" or "prose"
    cell: str
    line: int  # the number of its first
    text: str


@dataclass(frozen=True)
class Source:
    language: str  # "Python" or "R"
    cells: list[tuple[str, str]]  # how to point a student at the cell, and its code
    is_markdown: bool = False  # then its one cell is the whole document
    blocks: Sequence[Block] = field(default=(), compare=False)  # the whole file, in order

    @property
    def code(self) -> str:
        return "\n".join(code for _, code in self.cells)


def read_source(name: str, content: bytes) -> Source:
    """Raises ValueError for a notebook that is not one."""
    # A comment in another encoding is no reason to lose the code around it.
    text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", errors="replace"))
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == ".ipynb":
        return notebook(text)
    if suffix in (".rmd", ".qmd"):
        return replace(markdown(text), blocks=list(document_blocks(text)))
    blocks = [Block("code", "", 1, text)]
    return Source("Python" if suffix == ".py" else "R", [("", text)], blocks=blocks)


def notebook(text: str) -> Source:
    try:
        book = json.loads(text)
        about = book.get("metadata", {})
        kernel, info = about.get("kernelspec", {}), about.get("language_info", {})
        language = kernel.get("language") or kernel.get("name") or info.get("name")
        blocks = list(notebook_blocks(book["cells"]))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is not a Jupyter notebook") from None
    cells = [(block.cell, block.text) for block in blocks if block.kind == "code"]
    # Colab also runs R from a Python notebook, in cells that start with %%R.
    in_r = [(place, f"#{cell.lstrip()}") for place, cell in cells if re.match(r"\s*%%R\b", cell)]
    if in_r and 2 * len(in_r) >= sum(bool(cell.strip()) for _, cell in cells):
        return Source("R", in_r, blocks=blocks)
    return Source("R" if str(language).lower() in ("r", "ir") else "Python", cells, blocks=blocks)


def notebook_blocks(cells: list[Any]) -> Iterator[Block]:
    """Stored outputs are left out. They may be HTML, and need not come from this code."""
    numbers = count(1)
    for cell in cells:
        if cell["cell_type"] == "code":
            yield Block("code", f"cell {next(numbers)}", 1, "".join(cell["source"]))
        elif isinstance(source := cell.get("source"), str | list):
            yield Block("prose", "", 1, PASTED_IMAGE.sub("…", "".join(map(str, source))))


def document_blocks(text: str) -> Iterator[Block]:
    """Each chunk with its fences, and the prose between. A longer fence can quote a chunk."""
    lines, start, opening = text.split("\n"), 0, ""

    def up_to(end: int) -> Iterator[Block]:
        if (text := "\n".join(lines[start:end])).strip():
            yield Block("code" if opening else "prose", "", start + 1, PASTED_IMAGE.sub("…", text))

    for i, fence in enumerate(map(FENCE.match, lines)):
        if fence and len(fence[1]) >= len(opening) and (fence[2] or opening):
            end = i if fence[2] else i + 1
            yield from up_to(end)
            start, opening = end, fence[1] if fence[2] else ""
    yield from up_to(len(lines))


def markdown(text: str) -> Source:
    """A document whose chunks are mostly Python needs no R, so knitr cannot be asked."""
    chunks = list(PYTHON_CHUNK.finditer(text))
    if len(chunks) <= len(re.findall(r"(?im)^\s*```+ *\{r\b", text)):
        return Source("R", [("", text)], is_markdown=True)
    evaluated = [chunk for chunk in chunks if not NOT_EVALUATED.search(chunk[0])]
    # Blank lines keep the code on the lines that it has in the document.
    return Source(
        "Python", [("", "\n" * text.count("\n", 0, c.start(2)) + c[2]) for c in evaluated]
    )


def with_forward_slashes(code: str) -> str:
    r"""Left alone, the \U of C:\Users is a syntax error in both languages.

    >>> print(with_forward_slashes(r'read("C:\Users\me\hw.csv"); print("a:\n")'))
    read("C:/Users/me/hw.csv"); print("a:\n")
    """

    def repaired(path: re.Match[str]) -> str:
        is_path = re.search(r":\\[^\\nt]|\.\w+.$", path[0])
        return re.sub(r"\\+", "/", path[0]) if is_path else path[0]

    return WINDOWS_PATH.sub(repaired, code)
