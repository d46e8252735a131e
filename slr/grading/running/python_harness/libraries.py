"""Stand-ins for what a student's own computer had, and additions to the packages imported."""

import functools
import importlib
import inspect
import runpy
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from .folder import WORK, Folder, write
from .models import Summary, note_response
from .recording import Recorder
from .statements import IN_PYLAB

# No answer depends on these, so where one is missing its calls do nothing.
ONLY_FOR_SHOW = ["matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "plotnine", "altair"]
ONLY_FOR_SHOW += ["bokeh", "IPython"]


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


class Importer:
    """Adds to some modules as they are imported, and stands in for others."""

    def __init__(self, folder: Folder, recorder: Recorder) -> None:
        self.folder, self.recorder = folder, recorder
        self.is_fitting = False
        self.additions: dict[str, Callable[[Any], None]] = {
            "urllib.request": folder.take_over_urls,
            "pandas": self.add_to_pandas,
            "polars": self.add_to_polars,
            "pprint": lambda module: vars(module).update(pprint=recorder.display),
            "statsmodels.iolib.summary": self.add_to_summaries,
            "statsmodels.iolib.summary2": self.add_to_summaries,
            "statsmodels.iolib.table": lambda table: self.note_text(table.SimpleTable, "as_text"),
            "statsmodels.regression.linear_model": lambda module: self.add_to_statsmodels(
                module.RegressionModel, module.RegressionResults
            ),
            "statsmodels.genmod.generalized_linear_model": lambda module: self.add_to_statsmodels(
                module.GLM, module.GLMResults
            ),
            "statsmodels.tsa.statespace.mlemodel": lambda module: self.add_to_statsmodels(
                module.MLEModel, module.MLEResults
            ),
            "sklearn.linear_model": self.add_to_scikit_learn,
        }

    def install(self) -> None:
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

    def add_to_pandas(self, pandas: Any) -> None:
        for kind in (pandas.DataFrame, pandas.Series):
            self.note_text(kind, "__repr__", "to_string", "to_markdown")

    def add_to_polars(self, polars: Any) -> None:
        """It opens files in Rust."""
        for name in ("read_csv", "scan_csv"):
            setattr(polars, name, self.folder.reading(getattr(polars, name)))

    def add_to_statsmodels(self, model: type, results: type) -> None:
        self.note_fits(model)
        note_summaries(results)

    def add_to_scikit_learn(self, module: Any) -> None:
        for kind in list(vars(module).values()):
            if isinstance(kind, type) and hasattr(kind, "fit"):
                self.note_fits(kind)

    def note_fits(self, kind: Any) -> None:
        """Have the recorder told of each fit, but not of those that it makes on its way."""
        method = kind.fit

        @functools.wraps(method)
        def fit(model: Any, *arguments: Any, **options: Any) -> Any:
            is_inner, self.is_fitting = self.is_fitting, True
            try:
                fitted = method(model, *arguments, **options)
            finally:
                self.is_fitting = is_inner
            if fitted is model:
                with suppress(TypeError):  # a response with no length
                    note_response(model, *arguments, **options)
            if not is_inner:
                self.recorder.note_model(fitted)
            return fitted

        kind.fit = fit

    def add_to_summaries(self, module: Any) -> None:
        self.note_text(module.Summary, "as_text")

    def note_text(self, kind: type, *methods: str) -> None:
        """Have the recorder told which object a print-out came from."""

        def noting(method: Callable[..., Any]) -> Callable[..., Any]:
            @functools.wraps(method)
            def noted(thing: Any, *arguments: Any, **options: Any) -> Any:
                text = method(thing, *arguments, **options)
                if isinstance(text, str) and "\n" in text:
                    self.recorder.note_print_out(text, thing)
                return text

            return noted

        for name in methods:
            setattr(kind, name, noting(getattr(kind, name)))


def note_summaries(kind: type) -> None:
    """Have each summary remember the results that it rounds."""

    def noting(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def summarise(results: Any, *arguments: Any, **options: Any) -> Any:
            summary = method(results, *arguments, **options)
            given = inspect.signature(method).bind(results, *arguments, **options).arguments
            alpha = given.get("alpha", 0.05)
            summary._summary_of = Summary(results, alpha)
            for i, table in enumerate(summary.tables[:2]):
                if isinstance(table, list):  # and not a data frame, which has its own numbers
                    about = Summary(results, alpha, has_terms=i == 1, has_overall=i == 0)
                    vars(table)["_summary_of"] = about
            return summary

        return summarise

    for name in ("summary", "summary2"):
        if hasattr(kind, name):
            setattr(kind, name, noting(getattr(kind, name)))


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
