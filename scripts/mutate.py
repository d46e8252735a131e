"""Mutation testing: make each of mutmut's small changes to the code, and see if a test notices.

    .venv/bin/pip install -e ".[test]" mutmut==3.10.0
    python scripts/mutate.py RESULTS_FOLDER [--only FILE ...] [--tests PATH ...]

mutmut chooses the mutants. Its own runner skips decorated functions, which are most of the
mathematics, and starts pytest afresh for each mutant. So here the tests are collected once, and a
forked child swaps in one mutant and runs the tests that reach its line. Results are kept in the
folder, and a second run tries only the mutants that are new or that survived. Each mutant gets a
few seconds of tests, so try the survivors again with only the nearest `--tests`. Unix only.
"""

import argparse
import collections
import difflib
import gc
import importlib
import json
import os
import re
import signal
import subprocess
import sys
import time
import types
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import coverage  # noqa: E402
import libcst  # noqa: E402
import pytest  # noqa: E402
from _pytest.runner import runtestprotocol  # noqa: E402
from _pytest.warnings import catch_warnings_for_item  # noqa: E402

ROOT = Path(__file__).resolve().parent.parent
MATHEMATICS = "simple distributions least_squares arma linear/* sampling/* series/*"
MATHEMATICS += " base/arithmetic base/tails"
SCORING = "reference/comparison marking/diagnosis conformance/judging conformance/tolerances"
SCORING += " grading/scoring"
TARGETS = [
    p for name in f"{MATHEMATICS} {SCORING}".split() for p in sorted(ROOT.glob(f"slr/{name}.py"))
]
# These spend their time in other processes or in drawing, where no mutant is swapped in.
TESTS = [
    "-q",
    "-p",
    "no:cacheprovider",
    "-k",
    "not (plots or classroom or confinement or programs or test_docs)",
]
BUDGET = 3  # seconds of passing tests, after which a mutant counts as having survived


def mutants(path):
    """Each mutant of a file: its function, line, source and difference."""
    from mutmut.mutation.file_mutation import create_mutations

    text = path.read_text()
    undecorated = re.sub(r"(?m)^( *)@(?!dataclass).*$", r"\1# decorator", text)
    module, mutations, *_ = create_mutations(str(path), undecorated)
    for mutation in mutations:
        if isinstance(function := mutation.contained_by_top_level_function, libcst.FunctionDef):
            before = module.code_for_node(function)
            after = module.code_for_node(
                function.deep_replace(mutation.original_node, mutation.mutated_node)
            )
            lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=0)
            change = "\n".join(f"{x[0]} {x[1:].strip()}" for x in list(lines)[2:] if x[0] in "+-")
            key = f"{path.relative_to(ROOT)} {function.name.value}\n{change}"
            is_text = isinstance(mutation.original_node, libcst.BaseString)
            line = mutation.source_span.start_line
            yield {
                "key": key,
                "name": function.name.value,
                "line": line,
                "code": after,
                "text": is_text,
            }


def live_function(path, mutant, functions):
    """The function object that a mutant replaces: the last of its name to start before its line."""
    named = (
        f
        for f in functions[str(path), mutant["name"]]
        if f.__code__.co_firstlineno <= mutant["line"]
    )
    return max(named, key=lambda f: f.__code__.co_firstlineno)


def swap_in(function, mutant):
    scope, code = {}, "\n" + mutant["code"]
    if "." in function.__code__.co_qualname:  # a method needs a class around it, for super()
        code = "class Holder:" + code.replace("\n", "\n    ")
    exec("from __future__ import annotations\n" + code, function.__globals__, scope)
    new = (vars(scope["Holder"]) if "Holder" in scope else scope)[mutant["name"]]
    function.__code__, function.__defaults__ = new.__code__, new.__defaults__
    function.__kwdefaults__ = new.__kwdefaults__


def first_failure(function, mutant, items, seconds):
    """In a child process, the id of the first test that fails, or "" if none does."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        start = time.process_time()
        swap_in(function, mutant)
        for item, following in zip(items, [*items[1:], None]):
            signal.setitimer(signal.ITIMER_PROF, 3 + 5 * seconds.get(item.nodeid, 0))  # or it hung
            item.repr_failure = lambda *_, **__: "failed"  # formatting a traceback is slow
            with catch_warnings_for_item(item.config, item.ihook, "runtest", item):  # its own marks
                reports = runtestprotocol(item, False, following)
            if any(report.failed for report in reports):
                os.write(writing, item.nodeid.encode())
                break
            if time.process_time() - start > BUDGET:
                break
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as answer:
        killer = answer.read()
    return "crashed or hung" if os.waitpid(child, 0)[1] else killer


class Runner:
    """A pytest plugin that runs mutants in place of the usual loop over tests."""

    def __init__(self, folder, paths, dead):
        self.folder, self.paths, self.dead = folder, paths, dead

    def pytest_runtestloop(self, session):
        from hypothesis import Phase, settings

        for item in session.items:  # a failure need not be shrunk
            if getattr(test := getattr(item, "function", None), "is_hypothesis_test", False):
                chosen = test._hypothesis_internal_use_settings
                test._hypothesis_internal_use_settings = settings(
                    chosen, phases=[Phase.generate], report_multiple_bugs=False
                )
        for path in self.paths:
            importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
        self.functions = collections.defaultdict(list)
        for f in gc.get_objects():
            if isinstance(f, types.FunctionType) and "<locals>" not in f.__code__.co_qualname:
                self.functions[f.__code__.co_filename, f.__code__.co_name].append(f)
        self.items = {item.nodeid: item for item in session.items}
        self.seconds = json.loads((self.folder / "seconds.json").read_text())
        data = coverage.CoverageData(self.folder / "coverage")
        data.read()
        work = [
            (path, data.contexts_by_lineno(str(path)), list(mutants(path))) for path in self.paths
        ]
        gc.freeze()
        for worker in range(cores := os.cpu_count()):
            if not os.fork():
                for path, contexts, found in work:
                    self.run(
                        path,
                        contexts,
                        [m for i, m in enumerate(found) if i // 20 % cores == worker],
                    )
                os._exit(0)
        for _ in range(cores):
            os.wait()
        self.keys = {m["key"] for _, _, found in work for m in found}
        return True

    def run(self, path, contexts, found):
        kills = collections.Counter()
        for mutant in (m for m in found if m["key"] not in self.dead):
            function = live_function(path, mutant, self.functions)
            lines = (
                [mutant["line"]]
                if any(contexts.get(mutant["line"], []))
                else [n for *_, n in function.__code__.co_lines()]
            )
            reaching = {c.rpartition("|")[0] for line in lines for c in contexts.get(line, [])}
            # Proven killers go first. Then each test takes a turn before any has a second case.
            turns, order = collections.Counter(), {}
            for name in sorted(reaching & set(self.items), key=lambda n: self.seconds.get(n, 0)):
                turns[test := name.partition("[")[0]] += 1
                cost = turns[test] * (0.005 + self.seconds.get(name, 0))
                order[name] = cost / (1 + 20 * kills[name])
            items = [self.items[name] for name in sorted(order, key=order.get)]
            killer = first_failure(function, mutant, items, self.seconds)
            kills[killer] += 1
            with open(self.folder / "results.jsonl", "a") as log:
                log.write(json.dumps([mutant["key"], mutant["text"], killer]) + "\n")


def trace_tests(folder):
    """Record which tests reach each line, and how long each takes."""
    command = [
        sys.executable,
        "-m",
        "pytest",
        *TESTS,
        "-n",
        "auto",
        "--cov=slr",
        "--cov-context=test",
        "--cov-report=",
        "--durations=0",
        "--durations-min=0",
    ]
    environment = os.environ | {"COVERAGE_FILE": str(folder / "coverage")}
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"The tests must pass first.\n{run.stdout[-300:]}")
    seconds = {name: float(s) for s, name in re.findall(r"(?m)^([\d.]+)s call +(.*)$", run.stdout)}
    (folder / "seconds.json").write_text(json.dumps(seconds))


def read_results(folder):
    path = folder / "results.jsonl"
    rows = map(json.loads, path.read_text().splitlines()) if path.exists() else []
    return {key: (is_text, killer) for key, is_text, killer in rows}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--only", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--tests", nargs="+", default=[], help="all of them, unless given")
    parser.add_argument("--same-tests", action="store_true", help="reuse the last trace of them")
    options = parser.parse_args()
    TESTS.extend(options.tests)
    options.folder.mkdir(exist_ok=True)
    os.chdir(ROOT)
    sys.path.insert(0, str(ROOT))
    if not options.same_tests:
        trace_tests(options.folder)
    dead = {key for key, (_, killer) in read_results(options.folder).items() if killer}
    runner = Runner(options.folder, options.only or TARGETS, dead)
    pytest.main(TESTS, plugins=[runner])
    results = {
        key: value for key, value in read_results(options.folder).items() if key in runner.keys
    }
    survivors = sorted(key for key, (_, killer) in results.items() if not killer)
    (options.folder / "survivors.txt").write_text("\n\n".join(survivors) + "\n")
    totals, alive = (
        collections.Counter(key.split()[0] for key in keys) for keys in (results, survivors)
    )
    for name, total in totals.items():
        print(f"{name:36} {total - alive[name]:5} of {total:5} killed")
    print(f"{1 - len(survivors) / len(results):.1%} of {len(results)} mutants were killed.")


if __name__ == "__main__":
    main()
