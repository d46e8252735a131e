"""The command line: `slr fit` is here, and the other commands are with their code."""

import argparse
import csv
import dataclasses
import gc
import importlib
import io
import json
import os
import re
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import slr

from .base.arguments import require, require_level
from .data.cells import read_typed
from .data.columns import find_column
from .data.csv_files import read_table
from .data.csv_options import Options
from .display.r_format import printable
from .words.extrapolation import cautions

USAGE = """\
usage: slr COMMAND ...        (slr COMMAND --help says more)

  fit FILE FORMULA            fit a regression to a CSV file, and print what R would
  cases DIR                   write the case suite and its answers as plain files
  conform -- COMMAND...       test a regression program in any language
  grade ASSIGNMENT.toml SUBMISSIONS --out DIR
                              grade a class's code, and name each student's mistakes
  review DIR                  settle a class's open marks, in a browser"""

# Each is imported only when it is run.
COMMANDS = {
    "fit": (".cli", "fit_command"),
    "cases": (".conformance.commands", "cases_command"),
    "conform": (".conformance.commands", "conform_command"),
    "grade": (".grading.command", "main"),
    "review": (".grading.review.command", "main"),
}


def fit_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="slr fit", description="Fit a regression to a CSV file.")
    add = parser.add_argument
    add("file")
    add("formula", help='as in R, such as "y ~ x + group"')
    add("--weights", metavar="W", help='a column, or an expression such as "1/sd^2"')
    add("--subset", metavar="COND", help='such as "Year > 1958"')
    add("--order", metavar="P,D,Q", help="give the errors an ARIMA model")
    time = parser.add_mutually_exclusive_group().add_argument
    time("--time", metavar="COLUMN", help="with --order: the column that says when each row is")
    consecutive = "with --order: the rows are consecutive periods"
    time("--no-time", dest="time", action="store_const", const=False, help=consecutive)
    add("--tol", metavar="T", type=float, help="drop dependent columns by R's rule: 1e-7 is R's")
    add("--level", metavar="L", type=float, default=0.95, help="of all intervals (0.95)")
    at = "predict here; give each predictor, and repeat one for more rows"
    add("--at", metavar="x=8", action="append", default=[], help=at)
    add("--explain", action="store_true", help="show the calculation step by step")
    add("--plot", metavar="FILE", help="save the fit and its diagnostics as .png, .pdf or .svg")
    add("--json", action="store_true", help="print the report")
    add("--exact", action="store_true", help="print the oracle's report, from 60 digits")
    add("--na", metavar="MARK", action="append", default=[], help="for missing, as in --na=-999")
    add("--keep", metavar="X", action="append", help="a number that only looks like such a mark")
    add("--skip", metavar="N", type=int, default=0, help="lines to pass over at the top")
    names = "of the columns, if the first line after --skip is data"
    add("--names", metavar="a,b,c", type=lambda text: next(csv.reader([text]), []), help=names)
    add("--nrows", metavar="N", type=int, help="rows of data to read")
    add("--encoding", metavar="E", default="utf-8")
    sep = "the separator, if it is not found"
    add("--sep", type=lambda text: "\t" if text in ("\\t", "tab") else text, help=sep)
    add("--decimal", choices=".,", help="the decimal mark, if it is ambiguous")
    return parser


def new_rows(assignments: list[str], data: dict[str, Any], exact: bool) -> dict[str, Any]:
    """New data from `--at` options: x=8, or x=8,g=elm. A name given again adds a row."""
    cells: dict[str, list[str]] = {}
    for part in (part for text in assignments for part in re.split(r",(?=[^,=]+=)", text)):
        name, _, value = map(str.strip, part.partition("="))
        require(value, f"--at needs a column and a value, as in x=8, not {part!r}.")
        cells.setdefault(find_column(name.strip("`"), list(data)), []).append(value)
    count = max(map(len, cells.values()))
    rows: dict[str, Any] = {}
    for name, values in cells.items():
        given = len(values)
        require(given in (1, count), f"--at has {given} values of {name}: give 1 or {count}.")
        values *= count // given
        is_text = any(isinstance(value, str) for value in data[name][:1000].tolist())
        rows[name] = values if is_text else read_typed(name, values, exact)
    return rows


def fit_model(options: argparse.Namespace, data: dict[str, Any]) -> Any:
    if options.order is None:
        return slr.lm(options.formula, data, options.weights, options.subset, options.tol)
    is_order = re.fullmatch(r"[^\w-]*\d{1,6}([, ]+\d{1,6}){2}[^\w-]*", options.order)
    require(is_order, f"--order reads P,D,Q, as in 1,0,0, not {options.order!r}.")
    require(not options.weights, "--order cannot be combined with --weights.")
    require(options.tol is None, "--order cannot be combined with --tol.")
    p, d, q = map(int, re.findall(r"\d+", options.order))
    time = {} if options.time is None else {"time": options.time}
    return slr.arima(options.formula, data, order=(p, d, q), subset=options.subset, **time)


def sections(fit: Any, newdata: Any, level: float) -> Iterator[str]:
    """What `slr fit` prints."""
    yield f"{slr.summary(fit)}"
    yield f"{100 * level:g}% confidence intervals:\n{slr.confint(fit, level).to_string()}\n"
    targets = {"prediction": "a new response"}
    if isinstance(fit, slr.Fit):
        yield f"{slr.anova(fit)}\n"
        targets = {"confidence": "the mean response"} | targets
    if not newdata:
        return
    rows = [", ".join(map(assignment, newdata, row)) for row in zip(*newdata.values())]
    where = printable("; ".join(rows))
    for kind, target in targets.items():
        table = slr.predict(fit, newdata, interval=kind, level=level).to_string()
        yield f"{100 * level:g}% {kind} interval for {target} at {where}:\n{table}\n"
    for i, caution in enumerate(cautions(fit, newdata, len(rows)), start=1):
        if caution:
            yield f"Row {i}: {printable(caution)}"


def assignment(name: str, value: Any) -> str:
    return f"{name} = {value:.15g}" if isinstance(value, float) else f"{name} = {value}"


def fit_command(argv: list[str]) -> int:
    options = fit_parser().parse_args(argv)
    require_level(options.level)
    require(not (options.exact and options.order), "--exact is for linear models, without --order.")
    require(not options.exact or options.tol is None, "--exact has no tolerance: drop --tol.")
    as_json = options.json or options.exact
    require(not (as_json and options.explain), "--explain prints text: drop --json and --exact.")
    require(options.time is None or options.order, "--time and --no-time need --order.")
    reading = {field.name: getattr(options, field.name) for field in dataclasses.fields(Options)}
    data = read_table(options.file, Options(**reading))
    newdata = new_rows(options.at, data, options.exact) if options.at else None
    fit: Any = None if options.exact and not options.plot else fit_model(options, data)
    if options.exact:
        report = slr.oracle(
            options.formula, data, options.weights, newdata, options.level, options.subset
        )
        output = [json.dumps(report, allow_nan=False)]
    elif options.json:
        output = [json.dumps(slr.report(fit, newdata, options.level), allow_nan=False)]
    else:
        output = list(sections(fit, newdata, options.level))
    if options.explain:
        output.append(str(slr.explain(fit, newdata=newdata, level=options.level)))
    if options.plot:
        slr.plots.save(fit, options.plot, level=options.level)
    print("\n".join(output))
    return 0


def tell(kind: str, message: object) -> None:
    print(f"slr: {kind}:", "\n".join(map(printable, str(message).split("\n"))), file=sys.stderr)


def main(argv: list[str] | None = None) -> int:
    """Run a command. The status is 0 when done, 1 if `conform` found faults, 2 for bad input."""
    if argv is None:
        gc.freeze()  # or Python spends a tenth of a short run sifting scipy's objects as it exits
    name, *rest = (sys.argv[1:] if argv is None else argv) or [""]
    if name in ("-h", "--help", "--version"):
        print(f"slr {slr.__version__}" if name == "--version" else USAGE)
        return 0
    if name not in COMMANDS:
        print(USAGE, file=sys.stderr)
        return 2
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console can show x̄
    module, function = COMMANDS[name]
    with warnings.catch_warnings():
        warnings.simplefilter("default", slr.DataWarning)
        warnings.showwarning = lambda message, *where, **more: tell("warning", message)
        try:
            return int(getattr(importlib.import_module(module, "slr"), function)(rest))
        except BrokenPipeError:  # the reader, such as `head`, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        except (slr.InputError, OSError) as error:
            tell("error", error)
        except MemoryError:
            tell("error", "There is not enough memory for this input.")
        except KeyboardInterrupt:
            return 130
    return 2
