"""The options of `read_csv`: as they are given, and as a refusal tells its reader to give them."""

import csv
import io
import shlex
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arguments import require, require_choice, require_count
from .notation import parse_number


@dataclass
class Options:
    """Those of `read_csv`, and `exact`, which keeps every digit of a number as a Decimal."""

    encoding: str = "utf-8"
    sep: str | None = None
    decimal: str | None = None
    na: Any = ()
    skip: int = 0
    names: Any = None
    nrows: int | None = None
    keep: Any = ()
    exact: bool = False

    def __post_init__(self) -> None:
        sep, names = self.sep, self.names
        self.na, self.names, self.keep = map(as_texts, (self.na, names, self.keep))
        require_choice(self.decimal, "decimal", (None, ".", ","))
        is_character = isinstance(sep, str) and len(sep) == 1 and sep not in '"\r\n'
        require(sep is None or is_character, f"sep must be one character, not {sep!r}.")
        require_count(self.skip, "skip", least=0, most=sys.maxsize)
        require_count(1 if self.nrows is None else self.nrows, "nrows", most=sys.maxsize)
        is_list = any(self.names) and not isinstance(names, str)
        require(names is None or is_list, f"names must be a list like ['x', 'y'], not {names!r}.")
        for value in self.keep:
            is_number = parse_number(value, ".") is not None
            require(is_number, f"keep takes numbers, such as -99, not {value!r}.")


def as_texts(given: Any) -> list[str]:
    """One value or several."""
    if isinstance(given, str) or not np.iterable(given):
        given = [] if given is None else [given]
    return [str(value).strip() for value in given]


def give(**options: Any) -> str:
    """Options as they are typed in Python, and on the command line.

    >>> print(give(skip=2, names=["id", "body mass"]))
    give skip=2, names=['id', 'body mass'] (--skip 2 --names='id,body mass')
    """
    typed = []
    for name, value in options.items():
        if name == "names":
            csv.writer(text := io.StringIO()).writerow(value)
            value = text.getvalue().rstrip("\r\n")
        for each in value if isinstance(value, list) else [value]:
            word = shlex.quote(str(each))
            typed.append(f"--{name}{' ' if word[0].isalnum() else '='}{word}")
    return f"give {', '.join(f'{k}={v!r}' for k, v in options.items())} ({' '.join(typed)})"
