"""Getting answers from a program or a function, whatever it does instead of answering.

A program gets one request at a time, so a crash or a hang is plainly that case's doing, and a fresh
process takes the next. But many programs answer only at the end of their input, because their
output is buffered. So when an answer is slow the input is closed, which does no harm to any
program, and if the answer then comes, the remaining requests are sent all together.
"""

import contextlib
import functools
import itertools
import json
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..base.errors import InputError
from ..base.processes import ChildProcess
from .case import Case

PATIENCE = 2.0  # seconds before the input is closed
PATIENCE_AFTER_NOISE = 0.05  # the same, once the program has printed something else
MOST_BYTES, MOST_LINES = 8_000_000, 5_000  # of output for one answer
START_UP = 2  # timeouts for the run's first answer, while the program loads or compiles
SILENT_TIMEOUTS = 5  # a program that has never answered is given up after this many


@dataclass(frozen=True)
class Trouble:
    """What happened instead of an answer."""

    what: str
    is_error: bool = False  # an uncaught one, rather than a hang, silence or death by a signal


Response = dict[str, Any] | Trouble
Replies = Iterator[tuple[Case, Response]]


def read_answer(text: str) -> dict[Any, Any]:
    """The JSON object on a line, which is empty if there is none."""
    with contextlib.suppress(ValueError, RecursionError):
        match json.loads(text):
            case {"id": [name] | name, **results}:  # R puts a lone value in a list
                return {"id": name, **results}
    return {}


def started(command: Sequence[str]) -> contextlib.closing[ChildProcess]:
    try:
        return contextlib.closing(ChildProcess(command, MOST_BYTES))
    except OSError as error:
        raise InputError(f"Cannot run {command[0]!r}: {error.strerror}.") from None


def next_answer(process: ChildProcess, ids: Sequence[str], timeout: float) -> Response:
    """The next line that answers one of these requests, or the Trouble that came instead."""
    deadline = time.monotonic() + timeout
    closing = time.monotonic() + min(PATIENCE, timeout / 2)
    size, count, noise = 0, 0, ""
    while (now := time.monotonic()) < deadline:
        if now >= closing and not process.input_closed:
            process.close_input()
        line = process.next_line((deadline if process.input_closed else closing) - now)
        if line is None:
            continue
        if not line:
            said, status = process.complaint(), process.child.returncode
            ending = f"ended with status {status} and no answer" + (said and f": {said}")
            # Python, R and Node exit with status 1 when an error is not caught.
            return Trouble(ending + noise, is_error=status == 1)
        size, count = size + len(line), count + 1
        if size > MOST_BYTES or count > MOST_LINES:
            return Trouble("flooded its output")
        text = line.decode("utf-8-sig", "replace").strip()
        if (answer := read_answer(text)).get("id") in ids:
            return answer
        if text:
            noise = f"; it printed {text[:80]!r}, which is not a JSON object with this id"
            closing = min(closing, time.monotonic() + PATIENCE_AFTER_NOISE)
    return Trouble(f"gave no answer in {timeout:g} s{noise}")


def run_once(
    command: Sequence[str], cases: list[Case], timeouts: Iterator[float], together: bool
) -> Replies:
    """Send the requests, in turn or together, until one goes wrong or the input has been closed."""
    with started(command) as process:
        for batch in [cases] if together else [[case] for case in cases]:
            waiting = {case.id: case for case in batch}
            for case in batch:
                process.requests.put(case.request)
            if together:
                process.close_input()
            while waiting:
                answer = next_answer(process, ids := list(waiting), next(timeouts))
                if isinstance(answer, Trouble):  # it is put down to the first that is unanswered
                    yield waiting[ids[0]], answer
                    return
                yield waiting.pop(answer["id"]), answer
            if process.input_closed:
                break
        process.close(grace=1)


def in_bulk(command: Sequence[str], cases: list[Case], timeouts: Iterator[float]) -> Replies:
    """The requests together, as far as the first case that goes wrong."""
    answers = dict(run_once(command, cases, timeouts, together=True))
    # Good answers may have died in the program's buffer, so look for a case that fails alone.
    alone: dict[Case, Response] = {}
    for case in (case for case in cases if not isinstance(answers.get(case), dict)):
        alone.update(run_once(command, [case], timeouts, together=True))
        if isinstance(alone[case], Trouble):
            return iter((answers | alone).items())
    return iter((alone | answers).items())


def ask_program(command: Sequence[str], cases: Sequence[Case], timeout: float) -> Replies:
    pending, heard = list(cases), False
    timeouts = itertools.chain([START_UP * timeout], itertools.repeat(timeout))
    give_up = time.monotonic() + SILENT_TIMEOUTS * timeout
    ask: Callable[..., Replies] = functools.partial(run_once, together=False)
    while pending and (heard or time.monotonic() < give_up):
        for case, answer in ask(command, pending.copy(), timeouts):
            heard = heard or not isinstance(answer, Trouble)
            pending.remove(case)
            yield case, answer
        if not isinstance(answer, Trouble):  # it answered, but only once its input was closed
            ask = in_bulk
    for case in pending:
        yield case, Trouble("was not asked, having answered nothing so far")


class TimeIsUp(BaseException):
    """Not an Exception, so that the function under test does not catch it."""


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Only the main thread of a Unix process can be interrupted. Elsewhere there is no limit."""

    def interrupt(*_: object) -> None:
        raise TimeIsUp

    if os.name != "posix" or threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGALRM, interrupt)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


def ask_function(function: Callable[[Any], Any], cases: Sequence[Case], timeout: float) -> Replies:
    for case in cases:
        request = json.loads(case.request)
        try:
            with time_limit(timeout):
                answer = function(request)
        except TimeIsUp:
            answer = Trouble(f"gave no answer in {timeout:g} s")
        except (Exception, SystemExit) as error:
            answer = Trouble(f"raised {type(error).__name__}: {str(error)[:200]}", is_error=True)
        yield case, answer
