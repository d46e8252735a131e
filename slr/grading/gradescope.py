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
from .classroom import grade
from .handed_in.files import UNREADABLE
from .handed_in.submissions import collect_one
from .output.record import digest
from .output.results import comments, heading
from .output.saving import save_together
from .questions.assignment import Assignment, read_assignment
from .questions.datasets import set_questions
from .running.network import close_network
from .running.sandbox import NOBODY, PACKAGE, require_sandbox
from .running.trial import require_languages
from .scoring import Mark

CONTAINER_MEGABYTES = 768  # unless the instructor has chosen a larger container
OWN_MEGABYTES = 192  # for slr itself and Gradescope's harness
MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
FAILED = "The autograder could not mark your work. This 0 is not your score: tell your instructor."
SETUP = """#!/usr/bin/env bash
set -e
export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends bubblewrap libseccomp2 ca-certificates python3-venv \\
    r-base-core r-recommended r-cran-knitr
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


def write_autograder(assignment: Assignment, path: Path, allow_network: bool) -> None:
    """The zip carries this copy of slr, so that it grades as the instructor's machine does."""
    if path.suffix.lower() != ".zip":
        raise InputError(f"--gradescope names the zip to write, and {path} does not end in .zip.")
    if os.path.lexists(path) and not is_unedited(path):
        raise InputError(
            f"{path} exists and is not an autograder that slr knows to be unedited. Move it, or "
            "choose another name, and copy across any changes that you made to setup.sh."
        )
    options = "--allow-network" if allow_network else ""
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
    save_together(path.parent, {path: content.getvalue()})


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


def results(assignment: Assignment, mark: Mark) -> dict[str, Any]:
    tests = [
        {
            "name": f"{task.question.task.name}: {verdict.quantity}",
            "score": task.points(verdict),
            "max_score": task.question.task.points[verdict.quantity],
            "status": "passed" if verdict.earns_points else "failed",
            "output": "\n".join(comments(task, verdict) or map(printable, task.notes)),
            "output_format": "text",
            "visibility": "visible",
        }
        for task in mark.tasks
        for verdict in task.verdicts
    ]
    output = "\n".join(heading(assignment, mark))
    return {"score": mark.score, "output": output, "output_format": "text", "tests": tests}


def container_megabytes() -> int:
    for path in map(Path, MEMORY_LIMITS):
        limit = path.read_text().strip() if path.exists() else ""
        if limit.isdecimal() and int(limit) < 2**40:  # "max", or a vast number, if there is none
            return int(limit) // 2**20
    return CONTAINER_MEGABYTES


def mark_submission(root: Path, allow_network: bool) -> dict[str, Any]:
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
    return failure(printable(mark.status)) if mark.score is None else results(assignment, mark)


def run_autograder(root: Path, allow_network: bool) -> None:
    try:
        found = mark_submission(root, allow_network)
    except Exception:
        traceback.print_exc()  # only the instructor sees this, which may quote the solution
        found = failure()
    out = root / "results"
    out.mkdir(exist_ok=True)
    save_together(out, {out / "results.json": json.dumps(found, indent=1).encode()})


if __name__ == "__main__":
    run_autograder(Path(sys.argv[1]), "--allow-network" in sys.argv[2:])
