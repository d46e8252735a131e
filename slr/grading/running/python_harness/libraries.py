"""Stand-ins for what a student's own computer had, and additions to the packages imported."""

import builtins
import functools
import importlib
import inspect
import io
import os
import runpy
import shlex
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from .folder import WORK, Folder, urlretrieve, write
from .models import note_summary, response_in
from .recording import Recorder
from .statements import IN_PYLAB

# No answer depends on these, so where one is missing its calls do nothing.
ONLY_FOR_SHOW = ["matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "plotnine", "altair"]
ONLY_FOR_SHOW += ["bokeh", "IPython"]
# The classes that fit, summarise or turn into text, by their modules.
WATCHED = {
    "pandas": ["DataFrame", "Series"],
    "statsmodels.iolib.summary": ["Summary"],
    "statsmodels.iolib.summary2": ["Summary"],
    "statsmodels.iolib.table": ["SimpleTable"],
    "statsmodels.regression.linear_model": ["RegressionModel", "RegressionResults"],
    "statsmodels.genmod.generalized_linear_model": ["GLM", "GLMResults"],
    "statsmodels.tsa.statespace.mlemodel": ["MLEModel", "MLEResults"],
}


class Nothing(ModuleType):
    """Takes any call, and does nothing."""

    def __init__(self, name: str = "nothing", **working: Any) -> None:
        super().__init__(name)
        vars(self).update(working, __path__=[], __all__=list(working))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Nothing()

    def __call__(self, *_: Any, **__: Any) -> Any:
        return Nothing()

    __getitem__ = __setitem__ = __add__ = __enter__ = __call__

    def __exit__(self, *_: Any) -> None:
        """Errors in a `with` block are still errors."""

    def __iter__(self) -> Iterator[Any]:
        return iter([Nothing(), Nothing()])  # fig, ax = plt.subplots()


class Shell(Nothing):
    """What get_ipython() gives. Shell lines and most magics do nothing."""

    def getoutput(self, _: str) -> list[str]:
        return []

    def run_line_magic(self, name: str, line: str) -> Any:
        if name == "run":
            scope = sys._getframe(1).f_globals
            scope.update(runpy.run_path(shlex.split(line)[-1], scope, "__main__"))
        return str(Path.cwd()) if name == "pwd" else None

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in ("writefile", "file"):
            *options, file = shlex.split(line)
            write(Path(file), body, "a" if {"-a", "--append"} & set(options) else "w")
            importlib.invalidate_caches()


def wrap(around: Callable[..., Any], owner: Any, *names: str) -> None:
    """Send calls of these functions to `around`, which gets the real function first."""

    def wrapped(real: Callable[..., Any]) -> Callable[..., Any]:
        return functools.wraps(real)(lambda *given, **options: around(real, *given, **options))

    for name in names:
        if hasattr(owner, name):
            setattr(owner, name, wrapped(getattr(owner, name)))


class Importer:
    """Adds to some modules as they are imported, and stands in for others."""

    def __init__(self, folder: Folder, recorder: Recorder) -> None:
        self.folder, self.recorder = folder, recorder
        self.is_fitting = False
        self.additions: dict[str, Callable[[Any], None]] = {
            "urllib.request": self.add_to_urllib,
            "polars": lambda polars: wrap(folder.read, polars, "read_csv", "scan_csv"),  # in Rust
            "pprint": lambda module: vars(module).update(pprint=recorder.display),
            "sklearn.linear_model": self.add_to_scikit_learn,
        }
        self.additions |= dict.fromkeys(WATCHED, self.watch_classes)

    def install(self) -> None:
        # pandas, numpy and pathlib all come down to these few functions.
        for owner in builtins, io:
            wrap(self.folder.open, owner, "open")
        wrap(self.folder.stat, os, "stat")
        wrap(self.folder.chdir, os, "chdir")
        files = Nothing("google.colab.files", upload=lambda *_, **__: self.folder.uploaded())
        sys.modules["google.colab"] = Nothing("google.colab", files=files)
        sys.modules["google.colab.files"] = files
        # A student may check their work with slr.check, but may not get answers from slr.
        sys.modules["slr"] = slr = ModuleType("slr")
        vars(slr)["check"] = Nothing()
        for name in self.additions.keys() & sys.modules.keys():
            self.additions[name](sys.modules[name])
        sys.meta_path.insert(0, self)
        sys.meta_path.append(StandIns(self.recorder))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.additions or not (spec := PathFinder.find_spec(name, path)):
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_add(module: ModuleType) -> None:
            execute(module)
            self.additions[name](module)

        loader.exec_module = execute_and_add
        return spec

    def add_to_urllib(self, request: Any) -> None:
        wrap(self.folder.urlopen, request, "urlopen")
        request.urlretrieve = urlretrieve

    def watch_classes(self, module: Any) -> None:
        for kind in (getattr(module, name) for name in WATCHED[module.__name__]):
            wrap(self.fit, kind, "fit")
            wrap(summarise, kind, "summary", "summary2")
            wrap(self.to_text, kind, "__repr__", "as_text", "to_string", "to_markdown")

    def add_to_scikit_learn(self, module: Any) -> None:
        for kind in list(vars(module).values()):
            if isinstance(kind, type):
                wrap(self.fit, kind, "fit")

    def fit(self, real: Any, model: Any, /, *arguments: Any, **options: Any) -> Any:
        """Tell the recorder of each fit, but not of those that it makes on its way."""
        is_inner, self.is_fitting = self.is_fitting, True
        try:
            fitted = real(model, *arguments, **options)
        finally:
            self.is_fitting = is_inner
        if not is_inner:
            about = response_in(*arguments, **options) if fitted is model else {}
            self.recorder.note_model(fitted, about)
        return fitted

    def to_text(self, real: Any, thing: Any, /, *arguments: Any, **options: Any) -> Any:
        """Tell the recorder which object a print-out came from."""
        text = real(thing, *arguments, **options)
        if isinstance(text, str) and "\n" in text:
            self.recorder.note_print_out(text, thing)
        return text


def summarise(real: Any, results: Any, /, *arguments: Any, **options: Any) -> Any:
    summary = real(results, *arguments, **options)
    given = inspect.signature(real).bind(results, *arguments, **options).arguments
    note_summary(summary, results, given.get("alpha", 0.05))
    return summary


class StandIns:
    """The last place where an import is looked for."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        parent = name.rpartition(".")[0]
        is_wanted = name in (*ONLY_FOR_SHOW, "google") and is_imported_by_student()
        loader: Any = self
        if is_wanted or isinstance(sys.modules.get(parent), Nothing):
            return ModuleSpec(name, loader, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        if spec.name == "IPython.display":
            texts = dict.fromkeys(("Markdown", "Latex", "Math", "HTML"), str)
            return Nothing(spec.name, display=self.recorder.display, **texts)
        if spec.name.endswith("pylab"):  # which is numpy, besides its plots
            homes = [importlib.import_module(home) for home in IN_PYLAB]
            return Nothing(spec.name, **{k: getattr(m, k) for m in homes for k in m.__all__})
        return Nothing(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """There is nothing to run."""


def is_imported_by_student() -> bool:
    """A library that tries an optional package must hear that it is missing."""
    frame = sys._getframe(2)
    while frame.f_back and "importlib" in frame.f_code.co_filename:
        frame = frame.f_back
    return f"/{WORK}/" in str(frame.f_globals.get("__file__"))
