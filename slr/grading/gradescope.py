"""Write a Gradescope autograder, and be the program that it runs for each submission."""

import io
import json
import os
import shlex
import sys
import traceback
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..display.r_format import printable
from ..marking.diagnosis import Verdict
from .classroom import grade
from .handed_in.files import UNREADABLE
from .handed_in.submissions import collect_one
from .output.gradebook import save_together
from .output.record import digest
from .output.results import about_files, comments
from .questions.assignment import Assignment, read_assignment
from .questions.datasets import set_questions
from .running.network import close_network
from .running.packages import require_languages
from .running.sandbox import NOBODY, PACKAGE, require_sandbox
from .scoring import Mark, TaskMark

CONTAINER_MEGABYTES = 768  # unless the instructor has chosen a larger container
OWN_MEGABYTES = 192  # for slr itself and Gradescope's harness
MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
FAILED = "The autograder could not mark your work. This 0 is not your score: tell your instructor."
HELD = "Your work has been received. Your score and feedback will be shown after the due date."
SETUP = """#!/usr/bin/env bash
set -e
export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends bubblewrap libseccomp2 ca-certificates python3-venv \\
    tzdata r-base-core r-recommended r-cran-knitr r-cran-tidyverse r-cran-car
Rscript -e 'library(tidyverse)'  # fail now, and not for each student
# Ubuntu 22.04's own Python is too old, and its python3.11 is a release candidate.
python3 -m venv /opt/uv
/opt/uv/bin/pip install uv
export UV_PYTHON_INSTALL_DIR=/opt/python
/opt/uv/bin/uv venv --managed-python --python 3.12 --seed /opt/slr
# Add any other package that your students may use.
/opt/slr/bin/pip install numpy scipy ipython pandas matplotlib seaborn statsmodels scikit-learn
"""
RUN = """#!/usr/bin/env bash
# Gradescope copies this file to /autograder, and unpacks the rest into /autograder/source.
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/source" ] || root=$(dirname "$root")
PATH="/opt/slr/bin:$PATH"
# These results stand if slr does not start, or is killed.
mkdir -p "$root/results"
echo {failure} > "$root/results/results.json"
cd "$root/source" && python3 -m slr.grading.gradescope "$root" {options}
exit 0
"""


def failure(reason: str = "") -> dict[str, Any]:
    """Gradescope accepts no results without a score."""
    return {"score": 0, "output": f"{FAILED}\n{reason}".strip(), "output_format": "text"}


def packed(assignment: Assignment, folder: Path) -> Assignment:
    """The assignment with its files where the zip has them. Two may have the same name."""
    tasks = []
    for i, task in enumerate(assignment.tasks):
        home = folder / "data" / str(i)
        data = task.data and home / task.data.name
        solution = task.solution and home / "solution" / task.solution.name
        files = tuple(home / "files" / str(j) / file.name for j, file in enumerate(task.files))
        setup = tuple(home / "setup" / file.name for file in task.setup)
        tasks.append(replace(task, data=data, solution=solution, files=files, setup=setup))
    return replace(assignment, tasks=tuple(tasks))


def write_autograder(
    assignment: Assignment, path: Path, allow_network: bool, hold_feedback: bool = False
) -> None:
    """The zip carries this copy of slr, so that it grades as the instructor's machine does."""
    if path.suffix.lower() != ".zip":
        raise InputError(f"--gradescope names the zip to write, and {path} does not end in .zip.")
    if os.path.lexists(path) and not is_unedited(path):
        raise InputError(
            f"{path} exists and is not an autograder that slr knows to be unedited. Move it, or "
            "choose another name, and copy across any changes that you made to setup.sh."
        )
    chosen = {"--allow-network": allow_network, "--hold-feedback": hold_feedback}
    options = " ".join(option for option, is_chosen in chosen.items() if is_chosen)
    run = RUN.format(failure=shlex.quote(json.dumps(failure())), options=options)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, script in (("setup.sh", SETUP), ("run_autograder", run)):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100755 << 16
            archive.writestr(entry, script)
        archive.write(assignment.path, "assignment.toml")
        for task, in_zip in zip(assignment.tasks, packed(assignment, Path()).tasks):
            for file, place in zip(task.paths, in_zip.paths):
                archive.write(file, place)
        for file in sorted(PACKAGE.rglob("*")):
            if file.is_file() and "__pycache__" not in file.parts:
                archive.write(file, file.relative_to(PACKAGE.parent))
        archive.comment = seal(archive)
    save_together(path.parent, {path.name: content.getvalue()})


def seal(archive: zipfile.ZipFile) -> bytes:
    """A digest of every entry's name and checksum, kept as the zip's comment."""
    entries = [(entry.filename, entry.CRC, entry.file_size) for entry in archive.infolist()]
    return f"slr {digest(json.dumps(entries).encode())}".encode()


def is_unedited(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == seal(archive) and not path.is_symlink()
    except UNREADABLE:
        return False


def shown(text: list[str], visibility: str) -> dict[str, Any]:
    """As plain text, since a student's own words are in it."""
    output = "\n".join(map(printable, text))
    return {"output": output, "output_format": "text", "visibility": visibility}


def heading(assignment: Assignment, mark: Mark) -> list[str]:
    lines = [f"File: {', '.join(mark.files)}"] if mark.files else []
    lines += [*about_files(mark), f"Status: {mark.status}"]
    if mark.score is not None:
        worth = sum(sum(task.points.values()) for task in assignment.tasks)
        lines.append(f"Score: {mark.score:g} of {worth:g}")
    by_hand = [f"{task.name}: {part}" for task in assignment.tasks for part in task.by_hand]
    if by_hand:
        lines.append(f"Marked by hand, and not in this score: {'; '.join(by_hand)}")
    return lines


def explanation(task: TaskMark, verdict: Verdict) -> list[str]:
    """No mark waits for a person here, so an open one stands as slr read it."""
    finding = task.findings[verdict.quantity]
    lines = comments(task, verdict)
    if not verdict.earns_points:
        lines += task.notes
    if finding.doubt:
        lines.append(
            f"This mark is the autograder's best reading, because {finding.doubt}. If it has "
            "misread your work, tell your instructor."
        )
    return lines


def results(assignment: Assignment, mark: Mark, hold_feedback: bool) -> dict[str, Any]:
    visibility = "after_due_date" if hold_feedback else "visible"
    tests = [
        {
            "name": f"{task.question.task.name}: {verdict.quantity}",
            "score": task.points(verdict),
            "max_score": task.question.task.points[verdict.quantity],
            "status": "passed" if verdict.earns_points else "failed",
            **shown(explanation(task, verdict), visibility),
        }
        for task in mark.tasks
        for verdict in task.verdicts
    ]
    overview = heading(assignment, mark)
    if hold_feedback:
        # Gradescope promises to hide only tests, and the total only while some test is hidden.
        # So the overview becomes a test, which even work that could not be marked has.
        tests.insert(0, {"name": "Overview", **shown(overview, visibility)})
        overview = [HELD]
    if mark.score is None:
        overview = [FAILED, *overview]
    return {"score": mark.score or 0, **shown(overview, visibility), "tests": tests}


def container_megabytes() -> int:
    for path in map(Path, MEMORY_LIMITS):
        limit = path.read_text().strip() if path.exists() else ""
        if limit.isdecimal() and int(limit) < 2**40:  # "max", or a vast number, if there is none
            return int(limit) // 2**20
    return CONTAINER_MEGABYTES


def mark_submission(root: Path, allow_network: bool, hold_feedback: bool = False) -> dict[str, Any]:
    source = root / "source"
    assignment = packed(read_assignment(source / "assignment.toml"), source)
    # Past the container's limit the system kills any process, perhaps this one.
    room = container_megabytes() - OWN_MEGABYTES
    assignment = replace(assignment, megabytes=min(assignment.megabytes, room))
    private, user = None, None
    try:
        require_sandbox()
        private = [root]
    except InputError:
        # A container may allow no sandbox inside it. It holds one student's work and nobody
        # else's, so what is left to protect is this folder and the network.
        if os.geteuid() != 0:
            raise
        user = NOBODY
        root.chmod(0o700)
        if not close_network() and not allow_network:
            return failure(
                "This container cannot keep submissions off the network. To grade all the same, "
                "write the autograder again with --allow-network."
            )
    submission = collect_one(root / "submission")
    if private:
        require_languages([submission], private)
    (mark,) = grade(assignment, set_questions(assignment), [submission], private, user=user)
    return results(assignment, mark, hold_feedback)


def run_autograder(root: Path, options: list[str]) -> None:
    try:
        found = mark_submission(root, "--allow-network" in options, "--hold-feedback" in options)
    except Exception:
        traceback.print_exc()  # only the instructor sees this, which may quote the solution
        found = failure()
    (out := root / "results").mkdir(exist_ok=True)
    save_together(out, {"results.json": json.dumps(found, indent=1).encode()})


if __name__ == "__main__":
    run_autograder(Path(sys.argv[1]), sys.argv[2:])
