"""The data that a task is run on, chosen so that no mistake can hide.

In a large sample n − 1 is as good as n − 2, and t as good as z. With a rising line a lost abs()
does no harm, with x̄ = 0 the intercept's standard error is s/√n, and half of p = 1e-18 rounds to
the same 0.00. So the samples are small, slope both ways, lie off centre, and have modest t.
"""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import InputError, suggestion
from ...data.columns import find_column
from ...data.csv_files import read_csv
from ...data.factors import Factor
from ...formula.expressions import Evaluator
from ...formula.syntax import parse
from ...formula.terms import sides
from ...linear.lm import lm
from ...marking.diagnosis import Examiner
from ...marking.working import Array, Problem
from ...reference.quantities import PER_NEW_ROW, QUANTITIES
from .assignment import USUAL_FORMULA, Assignment, Task
from .course_files import CLEAN

RESIDUAL_DF = (3, 4, 6, 9, 14)
MOST_ROWS = 20_000
TRIES = 10
LEAST_ALTERED = 0.25  # of a subset's rows. With fewer, a typed-in answer might still be near enough
INVERSES: dict[str, Callable[[Array], Array]] = {"log": np.exp, "log10": lambda z: 10**z}
INVERSES |= {"log2": np.exp2}
Table = dict[str, Array]


@dataclass(frozen=True)
class Question:
    """A task with its data sets."""

    task: Task
    examiner: Examiner
    job: dict[str, Any]  # all that the student's process is told

    def warnings(self) -> Iterator[str]:
        task = self.task
        if not task.points:
            return
        for key in task.idle_keys:
            yield f"{task.name}: {key!r} changes none of the quantities that are asked for."
        built_in = [name for name in task.points if name in QUANTITIES]
        if task.data and (blind := self.examiner.blind_spots(built_in)):
            yield (
                f"{task.name}: with {task.data.name}, these mistakes cannot be told from the right "
                f"answer or from each other once answers are rounded: {', '.join(blind)}. Use "
                "generated data, or set digits."
            )
        if task.data and not task.vary_data:
            yield f"{task.name}: with vary_data = false, answers that are typed in earn the points."


def set_questions(assignment: Assignment) -> list[Question]:
    questions = []
    for number, task in enumerate(assignment.tasks, 1):
        try:
            require_files(task, assignment)
            questions.append(set_question(task, np.random.default_rng([assignment.seed, number])))
        except InputError as error:
            raise InputError(f"Task {number} of {assignment.path}: {error}") from None
    return [
        each if each.task.points else for_a_person(each, [*questions[i::-1], *questions[i:]])
        for i, each in enumerate(questions)
    ]


def for_a_person(question: Question, nearest: list[Question]) -> Question:
    """With only parts by hand, the code is run once, to see what it shows.

    A script that is given no data is run on those of the nearest task that slr marks.
    """
    task = question.task
    if not (task.data or task.function):
        question = next((each for each in nearest if each.task.points), question)
    files = tuple(dict.fromkeys([*task.files, *question.task.files]))
    supplier = replace(question.task, files=files, setup=task.setup or question.task.setup)
    job = {"task": supplier, "function": task.function, "runs": question.job["runs"][:1]}
    return Question(task, question.examiner.on_first(), job)


def require_files(task: Task, assignment: Assignment) -> None:
    for path in filter(None, [*task.files, task.solution, *task.setup]):
        if not path.is_file():
            raise InputError(f"there is no file {path}.")
    secrets = [assignment.path, *(each.solution for each in assignment.tasks if each.solution)]
    for key, paths in ("files", task.files), ("setup", task.setup):
        for path in paths:
            if path.resolve() in map(Path.resolve, secrets):
                raise InputError(
                    f"students' code can read {key!r}, so {path} cannot be among them."
                )
    # Students' code finds them all in one folder.
    places = {CLEAN: task.data} | ({task.data.name: task.data} if task.data else {})
    for path in task.files:
        if places.setdefault(path.name, path) != path:
            raise InputError(
                f"students' code already finds another file called {path.name}. Rename {path}, "
                "or give it as 'data'."
            )


def set_question(task: Task, rng: np.random.Generator) -> Question:
    if task.subset and not task.data:
        raise InputError(
            "'subset' chooses rows of your own data, and cannot be used with generated data. "
            'Give a file: data = "….csv". Or lift it for this task: subset = "".'
        )
    if not task.data:
        return on_tables(task, list(generated(task, rng)), slice(None), rng)
    table = read_csv(task.data)
    if (size := len(next(iter(table.values())))) > MOST_ROWS:
        raise InputError(f"{task.data} has more than the {MOST_ROWS:,} rows that can be graded on.")
    if not is_regression(task, table):
        return without_model(task, table, size)
    rows = np.asarray(lm(task.formula, table, task.weights, task.subset).design.rows)
    return on_tables(task, [table, *altered_copies(task, table, rows, rng)], rows, rng)


def on_tables(
    task: Task, wholes: list[Table], rows: Array | slice, rng: np.random.Generator
) -> Question:
    """`rows` are those that the model uses."""
    wanted = [name for name in task.points if name in PER_NEW_ROW]
    passed = task.function and any(name.endswith("_new") for name in task.arguments)
    if wanted and not (task.newdata or passed):
        raise InputError(
            f"{wanted[0]!r} needs a place to predict at. Add a line such as "
            "newdata = { x = 8 }, or give the function the argument x_new."
        )
    parts = [on_rows(whole, rows) for whole in wholes]
    tables = wholes if task.subset else parts  # with one, choosing the rows is part of the question
    points = [task.newdata or (outlying(task, part, rng) if passed else None) for part in parts]
    problems = [
        Problem(task.formula, table, task.weights, point, task.level, task.hypothesis, task.subset)
        for table, point in zip(tables, points)
    ]
    for name in (name for name in task.points if name in QUANTITIES):
        problems[0].require(name)
        if not np.isfinite(problems[0].working()[name]).any():
            raise InputError(f"{name!r} is undefined for this model and data.")
    runs, response = [], response_of(task.formula, wholes[0])
    for whole, table, part, point, problem in zip(wholes, tables, parts, points, problems):
        run = inputs_for(task, table, offered(part, point, problem))
        runs.append(run | {"response": (response, whole[response].tolist())})
    examiner = Examiner(problems, task.digits, by_first=settled_by_own_data(task))
    return Question(task, examiner, {"task": task, "function": task.function, "runs": runs})


def settled_by_own_data(task: Task) -> list[str]:
    """The quantities for which right code need not be right on the altered copies."""
    if not task.data:
        return []
    # The writer of a script has seen which way the line slopes. They may rightly halve the
    # two-sided p-value, or attach a sign to the root of R².
    signed = ["correlation", *["slope_p"] * task.hypothesis.is_one_sided]
    # A solution's quantity, such as an ARMA coefficient, may mean nothing once rows are shuffled.
    return task.custom + ([] if task.function else signed)


def is_regression(task: Task, table: Table) -> bool:
    """Whether a task has a model. It needs none if the solution works out all that it asks for."""
    if task.formula != USUAL_FORMULA or task.custom != list(task.points):
        return True
    try:
        lm(task.formula, table, task.weights, task.subset)
    except InputError:
        return False
    return True


def without_model(task: Task, table: Table, size: int) -> Question:
    """With no response to alter, there is one data set. A model of no terms stands in."""
    numbered = table | {"(row)": np.arange(1.0, size + 1)}
    problem = Problem("`(row)` ~ 0", numbered, level=task.level, subset=task.subset)
    part = on_rows(table, np.asarray(problem.model.fit.design.rows))
    run = inputs_for(task, table, always_offered(part, task.level))
    job = {"task": task, "function": task.function, "runs": [run]}
    return Question(task, Examiner([problem], task.digits), job)


def inputs_for(task: Task, table: Table, values: dict[str, Any]) -> dict[str, Any]:
    arguments = task.arguments if task.function else ()
    require_free_names(task, values)
    values = values | (task.given or {})
    for name in arguments:
        if name not in values:
            raise InputError(f"there is no argument {name!r}. {suggestion(name, values)}")
    is_script_with_point = task.newdata and "X_new" in values and not task.function
    return {
        "csv": as_csv(table),
        "arguments": [values[name] for name in arguments],
        "variables": {"x_new": values["x_new"]} if is_script_with_point else {},
    }


def require_free_names(task: Task, supplied: Collection[str]) -> None:
    """slr works out its own quantities from the values that it supplies, so those must stand."""
    built_in = [name for name in task.points if name in QUANTITIES]
    has_interval = any(name.endswith(("_lower", "_upper")) for name in built_in)
    for name in task.given or ():
        is_idle = name in ("alpha", "level") and not has_interval  # alpha may be a learning rate
        if name in supplied and built_in and not is_idle:
            raise InputError(
                f"{name!r} is given, but slr supplies an argument of that name, from the data or "
                "the task's keys. Call yours something else, or take it out of 'given'."
            )


def generated(task: Task, rng: np.random.Generator) -> Iterator[Table]:
    formula = task.formula
    left, right = sides(formula)
    shape = re.fullmatch(r"(?:(\w+)\()?([\w.]+)\)?", left.text)
    if not shape or shape[1] not in (None, *INVERSES) or re.search(r"factor\(|~.*\B\.\B", formula):
        raise InputError(f'no data can be generated for {formula!r}. Give a file: data = "….csv".')
    names = [*right.names(), *(sides(f"y ~ I({task.weights})")[1].names() if task.weights else ())]
    if shape[2] in names[len(list(right.names())) :]:
        raise InputError("no data can be generated for weights that depend on the response.")
    predictors = [
        name for name in dict.fromkeys(names) if name not in ("T", "F", "TRUE", "FALSE", "pi")
    ]
    linear = f"`{shape[2]}` ~ {right.text}"

    def draw(n: int) -> Table:
        # One value from each of n strips, so that even five of them are well spread.
        xs = {x: np.round(2 + 8 * (rng.permutation(n) + rng.random(n)) / n, 2) for x in predictors}
        return xs | {shape[2]: rng.normal(size=n)}

    trial = lm(linear, draw(100))
    width, first = len(trial.names), int(trial.design.formula.intercept)
    chosen = range(first, width)[task.hypothesis.chosen(list(trial.names[first:]))]
    slope = chosen[-1] if chosen else -1
    for i, df in enumerate(RESIDUAL_DF):
        # Fit pure noise, keep its residuals, and add the line that has the t statistics we want.
        noise = lm(linear, table := draw(df + width), task.weights)
        t = rng.uniform(1.2, 2.1, width) * rng.choice([-1, 1], width)
        t[0], t[slope] = abs(t[0]) * (-1) ** (i // 2), abs(t[slope]) * (-1) ** i
        line = np.nan_to_num(t * noise.std_errors) @ noise.design.columns()
        y = (line + noise.residuals) / noise.sigma
        if task.null:
            # Put the null value three standard errors from zero, so that a test against zero
            # shows. The slope's t is then measured from it.
            y *= abs(task.null) / 3 * noise.sigma / noise.std_errors[slope]
            y += task.null * noise.design.columns()[slope]
            yield table | {shape[2]: to_figures(INVERSES[shape[1]](y) if shape[1] else y, 5)}
        elif shape[1]:
            y = INVERSES[shape[1]](y * min(1.5, 12 / abs(y).max()))
            yield table | {shape[2]: to_figures(y, 5)}
        else:  # large enough for two decimals to hold three figures of the slope's standard error
            yield table | {shape[2]: np.round(y * rng.uniform(25, 60), 2)}


def to_figures(values: Array, figures: int) -> Array:
    return np.array([float(f"{value:.{figures}g}") for value in values])


def on_rows(table: Table, rows: Array | slice) -> Table:
    return {name: column[rows] for name, column in table.items()}


def altered_copies(
    task: Task, table: Table, rows: Array, rng: np.random.Generator
) -> Iterator[Table]:
    """The instructor's data, with the response shuffled among `rows`, and in other units."""
    response = response_of(task.formula, table)
    given = slice(None) if task.subset else rows
    for scale in (10, 100) if task.vary_data else ():
        if task.subset and response in subset_columns(task.subset, table):
            yield within_subset(task.subset, table, response, rows, rng)
        else:
            y = table[response].astype(float)
            y[rows] = y[rng.permutation(rows)]
            y[given] = to_figures(scale * y[given], 15)
            yield table | {response: y}


def subset_columns(subset: str, table: Table) -> list[str]:
    scope = Evaluator(table)
    scope.variable(parse(subset), subset)
    return columns_called(table, scope.columns)


def within_subset(
    subset: str, table: Table, response: str, rows: Array, rng: np.random.Generator
) -> Table:
    """Other responses for which a condition on the response still picks the very same rows.

    In other units, y < 50 might leave no rows at all. So each value only moves towards that of
    another row of the subset, and stays as it was if the move would take its row out.
    """

    def chosen(y: Array) -> Array:
        condition = Evaluator(table | {response: y}).variable(parse(subset), subset)
        assert isinstance(condition, Factor)  # lm has accepted it
        return np.asarray(condition.codes == 1)

    old = table[response]
    wanted = chosen(old)
    # A condition such as y > mean(y) moves with the values. A plain shuffle leaves it in place.
    for is_shuffle in [False] * TRIES + [True] * TRIES:
        y, others = old.astype(float), rng.permutation(old[rows])
        between = old[rows] + rng.uniform(0.5, 1, len(rows)) * (others - old[rows])
        y[rows] = others if is_shuffle else to_figures(between, 15)
        y = np.where(chosen(y) == wanted, y, old)
        if (chosen(y) == wanted).all() and np.mean(y[rows] != old[rows]) >= LEAST_ALTERED:
            return table | {response: y}
    raise InputError(
        f"{response} cannot be altered without changing the rows that {subset!r} picks. Choose "
        "them by another column, or set vary_data = false."
    )


def columns_called(table: Table, names: Any) -> list[str]:
    return list(dict.fromkeys(find_column(name, list(table)) for name in names))


def response_of(formula: str, table: Table) -> str:
    return columns_called(table, sides(formula)[0].names())[0]


def predictors_of(formula: str, table: Table) -> list[str]:
    design = lm(formula, table).design
    nodes = [
        node for text, node in design.formula.variables.items() if text != design.formula.response
    ]
    return columns_called(
        table, (name for node in nodes for name in node.names() if name in design.data)
    )


def outlying(task: Task, table: Table, rng: np.random.Generator) -> dict[str, Any]:
    """A point near the edge of the data, where the line's own uncertainty shows."""
    point = {}
    for name in predictors_of(task.formula, table):
        column = table[name]
        if column.dtype.kind == "f" and len(set(column)) > 4:
            point[name] = float(f"{np.quantile(column, rng.uniform(0.88, 0.98)):.6g}")
        else:
            point[name] = column[-1:].tolist()[0]
    return point


def offered(table: Table, point: dict[str, Any] | None, problem: Problem) -> dict[str, Any]:
    """The arguments that a function can ask for. x and y are columns, before any log is taken."""
    formula = problem.model.formula
    predictors = predictors_of(formula.source, table)
    values: dict[str, Any] = {"formula": {"formula": formula.source}}
    if reduced := problem.model.hypothesis.reduced:
        values["reduced"] = {"formula": reduced}
    if (weights := problem.model.fit.design.weights) is not None:
        values["weights"] = weights.tolist()
    values["null"] = problem.model.hypothesis.null
    values["alternative"] = problem.model.hypothesis.alternative
    values["y"] = table[response_of(formula.source, table)].tolist()
    values["X"] = [list(row) for row in zip(*(table[name].tolist() for name in predictors))]
    values["design"] = problem.model.fit.design.columns().T.tolist()
    point = dict(zip(columns_called(table, point or ()), (point or {}).values()))
    if point:
        values["X_new"] = [point[name] for name in predictors]
        values["x_new"] = values["X_new"][0] if len(predictors) == 1 else values["X_new"]
    if len(predictors) == 1:
        values["x"] = table[predictors[0]].tolist()
    values |= {f"{name}_new": value for name, value in point.items()}
    return values | always_offered(table, problem.level)


def always_offered(table: Table, level: float) -> dict[str, Any]:
    values = {"level": level, "alpha": round(1 - level, 12), "data": {"csv": CLEAN}}
    return values | {name: column.tolist() for name, column in table.items()}


def as_csv(table: Table) -> str:
    def cell(value: Any) -> Any:
        if value is None or value != value:
            return "NA"
        return repr(value).removesuffix(".0") if isinstance(value, float) else value

    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(table)
    writer.writerows(zip(*(map(cell, column.tolist()) for column in table.values())))
    return text.getvalue()
