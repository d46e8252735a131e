"""The command line: `slr fit` is here, and the other commands are with their code."""

import argparse
import csv
import gc
import importlib
import io
import json
import os
import re
import sys
import warnings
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
    add("--names", metavar="a,b,c", help="of the columns, if the first line after --skip is data")
    add("--nrows", metavar="N", type=int, help="rows of data to read")
    add("--encoding", metavar="E", default="utf-8")
    add("--sep", help="the separator, if it is not found")
    add("--decimal", choices=".,", help="the decimal mark, if it is ambiguous")
    return parser


def new_rows(assignments: list[str], data: dict[str, Any], exact: bool) -> dict[str, Any]:
    """New data from `--at` options: x=8, or x=8,g=elm. A name given again adds a row."""
    cells: dict[str, list[str]] = {}
    for assignment in assignments:
        for part in re.split(r",(?=[^,=]+=)", assignment):
            name, equals, value = part.partition("=")
            require(
                equals and value.strip(),
                f"--at needs a column and a value, as in x=8, not {part!r}.",
            )
            name = find_column(name.strip().strip("`"), list(data))
            cells.setdefault(name, []).append(value.strip())
    count = max(map(len, cells.values()))
    rows: dict[str, Any] = {}
    for name, values in cells.items():
        require(
            len(values) in (1, count),
            f"--at has {len(values)} values of {name}: give 1 or {count}.",
        )
        values = values * (count // len(values))
        is_text = any(isinstance(value, str) for value in data[name][:1000].tolist())
        rows[name] = values if is_text else read_typed(name, values, exact)
    return rows


def fit_model(options: argparse.Namespace, data: dict[str, Any]) -> Any:
    if options.order is None:
        return slr.lm(options.formula, data, options.weights, options.subset, options.tol)
    order = re.fullmatch(r"\W*(\d{1,6})[, ]+(\d{1,6})[, ]+(\d{1,6})\W*", options.order)
    require(
        order and "-" not in options.order,
        f"--order reads P,D,Q, as in 1,0,0, not {options.order!r}.",
    )
    require(not options.weights, "--order cannot be combined with --weights.")
    require(options.tol is None, "--order cannot be combined with --tol.")
    assert order
    p, d, q = map(int, order.groups())
    time = {} if options.time is None else {"time": options.time}
    return slr.arima(options.formula, data, order=(p, d, q), subset=options.subset, **time)


def file_options(options: argparse.Namespace) -> Options:
    return Options(
        encoding=options.encoding,
        sep="\t" if options.sep in ("\\t", "tab") else options.sep,
        decimal=options.decimal,
        na=options.na,
        skip=options.skip,
        names=None if options.names is None else next(csv.reader([options.names]), []),
        nrows=options.nrows,
        keep=options.keep,
        exact=options.exact,
    )


def sections(fit: Any, newdata: Any, level: float) -> list[str]:
    """What `slr fit` prints."""
    linear, percent = isinstance(fit, slr.Fit), f"{100 * level:g}%"
    intervals = slr.confint(fit, level).to_string()
    found = [f"{slr.summary(fit)}", f"{percent} confidence intervals:\n{intervals}\n"]
    if linear:
        found.append(f"{slr.anova(fit)}\n")
    if newdata:
        rows = zip(*newdata.values())
        where = "; ".join(
            ", ".join(
                f"{k} = {v:.15g}" if isinstance(v, float) else f"{k} = {v}"
                for k, v in zip(newdata, row)
            )
            for row in rows
        )
        kinds = {"confidence": "the mean response"} if linear else {}
        for kind, target in (kinds | {"prediction": "a new response"}).items():
            table = slr.predict(fit, newdata, interval=kind, level=level).to_string()
            found.append(
                f"{percent} {kind} interval for {target} at {printable(where)}:\n{table}\n"
            )
        count = max(map(len, newdata.values()))
        for i, caution in enumerate(cautions(fit, newdata, count), start=1):
            found += [f"Row {i}: {printable(caution)}"] if caution else []
    return found


def fit_command(argv: list[str]) -> int:
    options = fit_parser().parse_args(argv)
    require_level(options.level)
    require(not (options.exact and options.order), "--exact is for linear models, without --order.")
    require(not options.exact or options.tol is None, "--exact has no tolerance: drop --tol.")
    as_json = options.json or options.exact
    require(not (as_json and options.explain), "--explain prints text: drop --json and --exact.")
    require(options.time is None or options.order, "--time and --no-time need --order.")
    data = read_table(options.file, file_options(options))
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
        output = sections(fit, newdata, options.level)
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
