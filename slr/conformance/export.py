"""The suite as plain files, for use without Python."""

import decimal
import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..base.arguments import require
from ..reference.report import FORMAT
from . import degenerate
from .case import Case
from .catalogue import VERSION

UPWARD = decimal.Context(prec=2, rounding=decimal.ROUND_CEILING)
README = f"""\
# slr's regression cases, version {VERSION}

`index.json` lists the cases, and `requests.jsonl` has every request, one to a line.
Each `GROUP/ID.json` holds:

- `request`: `formula`, `data`, `weights`, `cluster`, `newdata` and `level`. The same problem as
  matrices is `x` (by rows, with any intercept column), `y` and `new_x`. That `y` has any offset
  taken from it, but the expected fitted values and predictions include the offset.
  ARMA cases add `order`: p, d and q.
- `expected`: the answers, under the keys of slr's report. null means undefined.
- `tolerance`: for each answer, the largest absolute error that passes. null means not judged.
- `data_source` and `answer_source`: where they came from.
- `must_be_undefined` and `may_refuse`, in the group `degenerate` only: for each answer, true where
  a finite number is a fault, and whether an error in place of all the answers passes.

The answers follow R's conventions. Of columns that depend on one another, the later is null.
"""


def described(case: Case) -> dict[str, Any]:
    def for_each_answer(values: Callable[[str], list[Any]]) -> dict[str, Any]:
        """Lists where the report has lists, and lone values where it has those."""
        lists = {key: values(key) for key in case.targets if key in case.report}
        return {k: v if isinstance(case.report[k], list) else v[0] for k, v in lists.items()}

    def tolerance(key: str) -> list[float | None]:
        # Two digits say enough, and hide the last bits, in which platforms differ.
        return [
            float(UPWARD.create_decimal(f"{a:.6g}")) if math.isfinite(a) else None
            for a in case.targets[key].allowance.tolist()
        ]

    exact = (
        "the exact likelihood, maximised in 50 digits" if case.order else "slr.oracle, 60 digits"
    )
    description = {
        "suite_version": VERSION,
        "id": case.id,
        "group": case.group,
        "data_source": case.source,
        "answer_source": exact,
        "request": json.loads(case.request),
        "expected": case.report,
        "tolerance": for_each_answer(tolerance),
    }
    if case.group == degenerate.GROUP:
        description["must_be_undefined"] = for_each_answer(
            lambda key: degenerate.must_be_undefined(key, case.fit, case.targets).tolist()
        )
        description["may_refuse"] = degenerate.lacks_an_answer(case.fit)
    return description


def is_free(path: Path, content: bytes) -> bool:
    """Whether writing here would lose nothing."""
    if path.is_file():
        return path.stat().st_size == len(content) and path.read_bytes() == content
    return not (path.exists() or path.is_symlink())


def write_cases(cases: Sequence[Case], folder: Path) -> None:
    names = {case.id: f"{case.group}/{case.id}.json" for case in cases}
    index = {"suite_version": VERSION, "report_format": FORMAT, "cases": names}
    texts = {"README.md": README, "index.json": json.dumps(index, indent=1) + "\n"}
    texts["requests.jsonl"] = "".join(case.request for case in cases)
    texts |= {names[case.id]: json.dumps(described(case), allow_nan=False) + "\n" for case in cases}
    files = {folder / name: text.encode() for name, text in texts.items()}
    for path, content in files.items():
        require(is_free(path, content), f"{path} exists and would be changed. Give a new folder.")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
