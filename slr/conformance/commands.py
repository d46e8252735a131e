"""`slr cases` and `slr conform`."""

import argparse
import itertools
import json
import os
import shlex
import sys
from pathlib import Path

from ..base.arguments import require
from ..display.r_format import printable
from .case import Case
from .catalogue import VERSION
from .export import is_free, write_cases
from .scorecard import Scorecard
from .testing import TIMEOUT, conform, select, whole_suite


def suite_parser(name: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"slr {name}", description=description)
    only = "a group or a case; repeat it for more"
    parser.add_argument("--only", metavar="NAME", action="append", default=[], help=only)
    parser.add_argument("--nist", metavar="DIR", help="add this folder of NIST's .dat files")
    return parser


def cases_command(argv: list[str]) -> int:
    parser = suite_parser("cases", "Write the case suite and its answers as plain files.")
    parser.add_argument("folder", metavar="DIR", type=Path)
    options = parser.parse_args(argv)
    cases = select(whole_suite(options.nist), options.only)
    write_cases(cases, options.folder)
    print(printable(f"Wrote {len(cases)} cases of suite version {VERSION} to {options.folder}."))
    return 0


def conform_parser() -> argparse.ArgumentParser:
    parser = suite_parser("conform", "Test a program that answers JSON requests, one to a line.")
    add = parser.add_argument
    required = "a key that every answer must have; repeat it for more"
    add("--require", metavar="KEY", action="append", default=[], help=required)
    add("--known", metavar="FILE", help="cases that may fail, one a line")
    add("--write-known", metavar="FILE", type=Path, help="list the failing cases in a new file")
    add("--json", action="store_true", help="print the result as JSON")
    add("--timeout", metavar="S", type=float, default=TIMEOUT, help=f"for one case ({TIMEOUT:g})")
    add("--save", metavar="DIR", default=".", help="for the smallest failing case (.)")
    add("command", metavar="-- COMMAND", nargs=argparse.REMAINDER, help="the program to test")
    return parser


def shell_word(word: str) -> str:
    """Control characters must not reach the terminal, so they go in the shell's $'...' escapes."""
    if printable(word) == word:
        return shlex.quote(word)
    escaped = os.fsencode(word).decode("latin-1").encode("unicode_escape").decode()
    return "$'" + escaped.replace("'", r"\'") + "'"


def replay_command(case: Case, options: argparse.Namespace, command: list[str]) -> str:
    """The command that runs one case again, and judges it as this run did."""
    words, parser = ["slr", "conform", "--only", case.id], conform_parser()
    for key in options.require:
        words += ["--require", key]
    for name in "known", "nist", "timeout", "save":
        if (value := getattr(options, name)) != parser.get_default(name):
            dashed = str(value).startswith("-")  # it would be read as an option
            words += [f"--{name}", f"./{value}" if dashed else str(value)]
    return " ".join(map(shell_word, [*words, "--", *command]))


def save_request(case: Case, folder: Path) -> str | None:
    """Write a request for replay, under a name that no other file has."""
    content = case.request.encode()
    endings = itertools.chain([""], (f"-{copy}" for copy in itertools.count(2)))
    paths = (folder / f"slr-failure-{case.id}{ending}.json" for ending in endings)
    try:
        path = next(path for path in paths if is_free(path, content))
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:  # the result is still worth having
        print(printable(f"slr: warning: The failing case was not saved: {error}"), file=sys.stderr)
        return None
    return str(path)


def write_known(result: Scorecard, path: Path) -> None:
    lines = [f"# Cases that are known to fail, in suite version {VERSION}"]
    lines += [f"{v.case.id}  # {printable(v.faults[0])}" for v in result.verdicts if v.faults]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", errors="backslashreplace") as file:
        file.write("\n".join(lines) + "\n")


def conform_command(argv: list[str]) -> int:
    options = conform_parser().parse_args(argv)
    command = options.command[options.command[:1] == ["--"] :]
    require(command, "Give the program to test, as in: slr conform -- node fit.js")
    if new_file := options.write_known:
        require(not os.path.lexists(new_file), f"{new_file} exists. Give --write-known a new file.")
    result = conform(
        command, options.only, options.nist, options.timeout, options.require, options.known
    )
    saved = replay = None
    if case := result.smallest_failure:
        saved = save_request(case, Path(options.save))
        replay = replay_command(case, options, command)
    if options.json:
        found = result.to_dict() | {"replay": saved, "replay_command": replay}
        print(json.dumps(found, allow_nan=False))
    else:
        print(result)
        if saved:
            print(f"The smallest failing request is in {printable(saved)}")
        if replay:
            print(f"Replay the smallest failing case: {replay}")
    if new_file:
        write_known(result, new_file)
    return 0 if result else 1
