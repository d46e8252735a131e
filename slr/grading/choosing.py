"""Which of a student's files answers each task.

The choice never looks at whether an answer is right, so handing in several does not earn the best
of them. A function is taken from the newest file that attempts it. A script's answers are taken
from the file that gives the most, and any that it lacks from the others. Before either rule, q2.py
is the answer to the second task.
"""

import re
from dataclasses import dataclass, field, replace

from .handed_in.submissions import Program, defines, loaded_by, may_answer
from .questions.datasets import Question
from .reading.answers import Finding, find_answers
from .reading.subject import Subject
from .running.machine import Attempt, Machine, MachineFault
from .running.packages import lacking, without_idle_imports

TASK_NUMBER = re.compile(r"(?i)(?<![a-z])(?:q|question|task|part|problem|exercise)[ _-]?0?(\d+)")


@dataclass
class Reply:
    """What one file did with one task."""

    program: Program
    subject: Subject
    attempt: Attempt = field(default_factory=Attempt)
    findings: dict[str, Finding] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    fault: str = ""  # what this machine lacks to run it

    @property
    def answers(self) -> dict[str, Finding]:
        return {name: finding for name, finding in self.findings.items() if finding.answer}

    @property
    def calculated(self) -> int:
        return sum(not finding.is_typed for finding in self.answers.values())


def replies_to(
    questions: list[Question], programs: tuple[Program, ...], machine: Machine
) -> list[list[Reply]]:
    """For each task, the replies of the files that may answer it. Each file is started once."""
    candidates = [
        [program for program in programs if may_answer(program.source, question.task)]
        or list(programs)
        for question in questions
    ]
    marked = [question for question in questions if question.task.points]
    subjects = [Subject(q, [other for other in marked if other is not q]) for q in questions]
    replies: list[list[Reply]] = [[] for _ in questions]
    for program in programs:
        if asked := [i for i, able in enumerate(candidates) if program in able]:
            for i, reply in zip(asked, replies_of(program, [subjects[i] for i in asked], machine)):
                replies[i].append(reply)
    return replies


def replies_of(program: Program, subjects: list[Subject], machine: Machine) -> list[Reply]:
    try:
        attempts = machine.run(program, [subject.question.job for subject in subjects])
    except MachineFault as fault:
        return [Reply(program, subject, fault=str(fault)) for subject in subjects]
    return [reply_in(program, subject, attempt) for subject, attempt in zip(subjects, attempts)]


def reply_in(program: Program, subject: Subject, attempt: Attempt) -> Reply:
    # A function that ran to its end was not held back by anything around it.
    ran = subject.task.function and attempt.found and not attempt.errors
    errors = [] if ran else [*attempt.syntax_errors, *attempt.loading, *attempt.errors]
    errors = without_idle_imports(errors, program.source)
    found = find_answers(attempt.runs, subject)
    findings = {name: replace(each, file=program.file) for name, each in found.items()}
    packages = lacking(errors, program.source.language)
    fault = f"the package {packages[0]} is not installed" if packages else ""
    return Reply(program, subject, attempt, findings, errors, fault)


def is_attempt(reply: Reply) -> bool:
    """A function that fails is still an attempt. One that was left blank is not."""
    if reply.answers:
        return True
    function, attempt = reply.subject.task.function, reply.attempt
    if not function:
        return False
    if attempt.runs:
        return any("NotImplementedError" not in error for error in attempt.errors)
    failed = attempt.errors or attempt.syntax_errors or reply.fault
    return bool(failed) and defines(reply.program.source, function)


def choose(replies: list[Reply], number: int | None) -> tuple[list[Reply], list[Reply]]:
    """The replies that count, the main one first, and the other answers that were passed over.

    `replies` come newest first. `number` is the task's, if the assignment has several.
    """
    attempts = [reply for reply in replies if is_attempt(reply)]
    attempts = [reply for reply in attempts if task_number(reply) == number] or attempts
    if not attempts:  # the file that can best show the student what went wrong
        return [min(replies, key=lambda r: (bool(r.fault), not r.attempt.found, not r.errors))], []
    helpers = [module for reply in attempts for module in loaded_by(reply.program).values()]
    attempts.sort(key=lambda reply: reply.program.source in helpers)
    if replies[0].subject.task.function:
        counted, others = attempts[:1], attempts[1:]
    else:
        main, *rest = sorted(attempts, key=lambda reply: -reply.calculated)
        counted, others = [main], []
        for reply in rest:
            if reply.calculated:
                is_needed = reply.answers.keys() - combined(counted).keys()
                (counted if is_needed else others).append(reply)
    not_rivals = [*helpers, counted[0].program.source]
    return counted, [reply for reply in others if reply.program.source not in not_rivals]


def task_number(reply: Reply) -> int:
    """2 for hw3_q2.py or part2/hw.R, and 0 where the name gives none."""
    numbers = TASK_NUMBER.findall(reply.program.file)
    return int(numbers[-1]) if numbers else 0


def combined(replies: list[Reply]) -> dict[str, Finding]:
    """Each answer from the first reply that has it."""
    return {name: found for reply in reversed(replies) for name, found in reply.answers.items()}
