"""Grade a whole class, one process for each submission, over all the cores."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from ..base.progress import progress
from .handed_in.submissions import Submission
from .questions.assignment import Assignment
from .questions.datasets import Question
from .running.machine import Machine
from .scoring import Mark, mark
from .solution import with_solutions


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def grade(
    assignment: Assignment,
    questions: list[Question],
    submissions: list[Submission],
    private: list[Path] | None,
    jobs: int = 1,
    user: int | None = None,
) -> list[Mark]:
    """`private` is what the sandbox must hide, or None for no sandbox.

    A solution is run here only if its values are still lacking, as they are on Gradescope.
    """
    if any(len(each.examiner.custom) < len(each.task.custom) for each in questions):
        questions = with_solutions(assignment, questions, private, user)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(jobs) as pool:
        machine = Machine(assignment, submissions, Path(folder), private, user)
        try:
            futures = [pool.submit(mark, each, questions, machine) for each in submissions]
            with progress("Grading", len(futures)) as advance:
                for _ in as_completed(futures):
                    advance(1)
            return [future.result() for future in futures]
        finally:
            machine.stopping.set()
            pool.shutdown(cancel_futures=True)
