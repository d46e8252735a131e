"""Each student's code, read from their files and put in the order in which it counts."""

import os
import re
import zipfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from ...base.errors import InputError
from ..questions.assignment import Task
from .files import UNREADABLE, File, in_folder, in_zip, one_file, reason, with_zips_opened
from .layout import Layout
from .sources import SUFFIXES, Source, read_source

FILE_BYTES = 50 * 2**20  # notebooks carry their pictures
CODE_CHARACTERS = 2**20
STUDENT_BYTES = 200 * 2**20
STUDENT_FILES = 50


@dataclass(frozen=True)
class Program:
    """One file of code."""

    file: str
    source: Source
    modules: dict[str, Source] = field(default_factory=dict)  # the other files that it may load


@dataclass(frozen=True)
class Submission:
    student: str
    id: str = ""  # from Canvas or Moodle
    programs: tuple[Program, ...] = ()  # the newest first
    problems: tuple[str, ...] = ()  # with files that could not be read
    platform: str = ""  # or none, if the instructor named the files
    upload: int = 0  # Canvas's number for the newest file
    modified: float = 0  # the time of the newest, which is all that Moodle gives
    is_late: bool = False  # as Canvas marks it


def collect(
    path: Path, tasks: tuple[Task, ...], ignore: list[Path], students_at: int | None = None
) -> tuple[list[Submission], list[str]]:
    """One submission for each student, and the files that are nobody's."""

    @cache
    def tasks_in(file: File) -> set[int]:
        try:
            source = source_of(file, file.read(FILE_BYTES)) if file.is_code else None
        except UNREADABLE:
            return set()
        return {i for i, task in enumerate(tasks) if source and may_answer(source, task)}

    layout = Layout(tasks_in, students_at, is_zip=not path.is_dir())
    with ExitStack() as stack:
        try:
            if path.is_dir():
                name, files = path.resolve().name, list(in_folder(path, ignore))
            elif path.suffix.lower() in SUFFIXES:
                name, files = path.stem, [one_file(path)]
            else:
                archive = stack.enter_context(zipfile.ZipFile(path))
                name, files = path.stem, in_zip(lambda: archive)
        except UNREADABLE as error:
            raise InputError(f"Cannot read the submissions {path}: {error}") from None
        layout.sort(list(with_zips_opened(files)), name)
        if not layout.owned:
            raise InputError(f"There are no submissions in {path}.")
        owned = sorted(layout.owned.items())
        return [read_submission(*owner, theirs) for owner, theirs in owned], layout.strays


def collect_one(folder: Path) -> Submission:
    """A folder that is all one student's."""
    return read_submission("", "", list(with_zips_opened(in_folder(folder, []))))


def source_of(file: File, content: bytes) -> Source:
    source = read_source(str(file.name), content)
    if len(source.code) > CODE_CHARACTERS:
        raise ValueError("it is too large")
    return source


def defines(source: Source, function: str) -> bool:
    name = re.escape(function)
    definition = rf"\bdef +{name}\b|(?<![\w.]){name} *(<-|=)\s*(function|lambda)\b"
    return bool(re.search(definition, source.code, re.IGNORECASE))


def may_answer(source: Source, task: Task) -> bool:
    """Whether the code gives anything the name of the task's function. Any code may be a script."""
    if not task.function:
        return bool(source.code.strip())
    assignment = rf"(?<![\w.]){re.escape(task.function)}[`\"']? *(<<?-|=(?!=))"
    return defines(source, task.function) or bool(re.search(assignment, source.code, re.I))


def age(file: File) -> tuple[int, float, str]:
    """Larger for a newer file. Names break ties, with hw10 after hw9."""
    name = re.sub(r"\d+", lambda number: number[0].zfill(9), os.path.splitext(file.path)[0])
    return file.upload, file.modified, f"{name} {file.name.suffix}"


def read_submission(student: str, id: str, files: list[File]) -> Submission:
    problems = [f"{file.path} cannot be read: {file.problem}" for file in files if file.problem]
    sources: dict[File, Source] = {}
    room = STUDENT_BYTES
    for file in sorted((file for file in files if file.is_code), key=age, reverse=True):
        if len(sources) == STUDENT_FILES or room < 0:
            problems.append(f"{file.path} and older files were not read: there is too much code")
            break
        try:
            room -= FILE_BYTES  # what a read that fails may cost
            content = file.read(FILE_BYTES)
            room += FILE_BYTES - len(content)
            sources[file] = source_of(file, content)
        except UNREADABLE as error:
            problems.append(f"{file.path} cannot be read: {reason(error)}")

    programs = [Program(f.path, source, modules_for(f, sources)) for f, source in sources.items()]
    newest = max(files, key=age, default=File((), 0, None))
    # A folder's time is that of unpacking it.
    modified = max((file.modified for file in files if file.open), default=0)
    origin = newest.platform, newest.upload, modified, newest.is_late
    return Submission(student, id, tuple(programs), tuple(problems), *origin)


def modules_for(main: File, sources: dict[File, Source]) -> dict[str, Source]:
    """The student's other files, by every path that could load them: lib/fit.py and fit.py.

    Of two with one path, the nearer, and then the newer.
    """

    def nearness(file: File) -> tuple[int, bool]:
        shared = os.path.commonprefix([file.parts[:-1], main.parts[:-1]])
        return len(shared), file.parts[:-1] == main.parts[:-1]

    language = sources[main].language
    suffixes = (".py",) if language == "Python" else (".r", ".rmd", ".qmd")
    modules: dict[str, Source] = {}
    for file in sorted(sources, key=nearness, reverse=True):
        is_loadable = file.name.suffix.lower() in suffixes and sources[file].language == language
        if is_loadable and file is not main:
            shared, _ = nearness(file)
            parts = [part for part in file.parts[shared:] if part.strip("./")]
            for start in range(len(parts)):
                modules.setdefault("/".join(parts[start:]), sources[file])
            if file.upload:  # Canvas adds -1 to a name that the student has uploaded before
                modules.setdefault(re.sub(r"-\d+(?=\.\w+$)", "", file.name.name), sources[file])
    return modules


def loaded_by(program: Program) -> dict[str, Source]:
    """The modules that a program names, and those that they name."""
    loaded: dict[str, Source] = {}
    queue = [program.source]
    for source in queue:
        code = re.sub(r"(?m)^[ \t]*#(?!\|).*", "", source.code)  # #| starts a chunk's option
        for name, module in program.modules.items():
            if name not in loaded and names_file(code, name):
                loaded[name] = module
                queue.append(module)
    return loaded


def names_file(code: str, name: str) -> bool:
    """
    >>> names_file("import os, fit", "fit.py"), names_file("from scipy import stats", "stats.py")
    (True, False)
    """
    # A file in a package may be loaded by the package's own code, so the package's name will do.
    stem = re.escape(PurePosixPath(PurePosixPath(name).parts[0]).stem)
    imported = rf"(^|[;:])[ \t]*(from +|import +([\w. ]+,)* *){stem}(?![\w-])"
    by_call = rf"(import_module|run_module|__import__)\([\"']{stem}[\"']"
    quoted = rf"[\"'/]{re.escape(name)}[\"']"
    in_document = rf"(^#\||\{{\{{< *include).*[ /\[]{re.escape(name)}(?![\w.])"
    return bool(re.search(f"{imported}|{by_call}|{quoted}|{in_document}", code, re.MULTILINE))
