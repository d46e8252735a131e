"""From what each file did to its score, status and notes. The runs are made up, so none is slow."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import TWELVE
from scipy import stats

from slr.grading import scoring
from slr.grading.handed_in.sources import read_source
from slr.grading.handed_in.submissions import Program, Submission
from slr.grading.questions.assignment import Task
from slr.grading.questions.datasets import set_question
from slr.grading.running.machine import Attempt, MachineFault
from slr.grading.running.records import Model, Named, Run, Step
from slr.grading.scoring import fits_with_slr, forbidden, without_numbers

LINE = {"slope": 2, "intercept": 1}
NO_PACKAGE = "line 1: ModuleNotFoundError: No module named 'not_installed'"
NO_NAME = "line 2: NameError: name 'not_installed' is not defined"
NEEDS_PACKAGE = "import not_installed\nnot_installed.fit()"


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """Sets a question: of a script on the twelve rows, unless it names a function."""
    data = tmp_path_factory.mktemp("course") / "d.csv"
    data.write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(TWELVE["x"], TWELVE["y"])))

    def question(points=LINE, name="task", **keys):
        task = Task(name, points, **({} if "function" in keys else {"data": data}) | keys)
        return set_question(task, np.random.default_rng(0))

    return question


def file(answer=lambda fit: {}, code="f = None", errors=(), steps=(), **attempt):
    """A file's code, and what it does with a task. `answer` gets scipy's fit."""

    def attempt_at(question):
        runs = []
        for run in question.job["runs"]:
            table = np.genfromtxt(
                run["csv"].replace('"', "").splitlines(), delimiter=",", names=True
            )
            fit = stats.linregress(table["x"], table["y"])
            found = {name: float(value) for name, value in answer(fit).items()}
            if question.task.function:
                runs.append(Run([Step(errors=[*errors])], Named([*found], [*found.values()])))
            else:
                runs.append(Run([Step("line 1", assigned=found, errors=[*errors]), *steps]))
        return Attempt(**{"runs": runs, "errors": [e for r in runs for e in r.errors]} | attempt)

    return SimpleNamespace(source=read_source("a.py", code.encode()), attempt_at=attempt_at)


def right(fit):
    return {"slope": fit.slope, "intercept": fit.intercept}


def slope(fit):
    return {"slope": fit.slope}


def wrong(fit):
    return {"slope": 7 * fit.slope + 3, "intercept": fit.intercept}


def marked(questions, files, forbid=(), fault=None):
    """The mark for these files, the newest first, or for one file."""
    questions = questions if isinstance(questions, list) else [questions]
    files = files if isinstance(files, dict) else {"a.py": files}
    started = []

    def run(program, jobs):
        started.append(program)
        if fault:
            raise fault
        asked = (next(each for each in questions if each.job is job) for job in jobs)
        return list(map(files[program.file].attempt_at, asked))

    machine = SimpleNamespace(assignment=SimpleNamespace(forbid=forbid), run=run)
    drawing = Attempt([Run([Step(output=[("line 9", "Drawn")])])])
    machine.draw = lambda program, jobs: [drawing for _ in jobs]
    programs = tuple(
        Program(name, each.source, {n: other.source for n, other in files.items() if n != name})
        for name, each in files.items()
    )
    submission = Submission("ada", programs=programs)
    mark = scoring.mark(submission, questions, machine)
    assert mark.submission is submission
    assert [each["name"] for each in mark.work["files"]] == list(files)
    marked.started = started
    return mark


def open_marks(task):
    """The doubt about each quantity that has points."""
    points = task.question.task.points
    return {name: f.doubt for name, f in task.findings.items() if f.doubt and points[name]}


def brief(mark):
    return mark.score, mark.status, [sorted(open_marks(task)) for task in mark.tasks]


def test_points_add_up_over_quantities_and_tasks(ask):
    mark = marked([ask(), ask({"slope": 4}, function="f")], file(right))
    assert brief(mark) == (7, "graded", [[], []]) and mark.files == ["a.py"]
    assert [(task.files, task.passed_over, task.notes) for task in mark.tasks] == [
        (["a.py"], [], ())
    ] * 2
    assert {"task": None, "place": "line 1"}.items() < mark.work["files"][0]["output"][0].items()
    assert brief(marked(ask(), file(wrong))) == (1, "graded", [[]])


@pytest.mark.parametrize(
    ("problems", "status"),
    [((), "no code: no .py, .ipynb, .R or .Rmd file was handed in"), (("a", "b"), "no code: a; b")],
)
def test_nothing_handed_in(problems, status):
    submission = Submission("ada", problems=problems)
    mark = scoring.mark(submission, [], None)
    assert (mark.submission, mark.score, mark.status) == (submission, 0, status)
    assert mark.work == {"files": []}


@pytest.mark.parametrize(
    ("fault", "why"),
    [(MachineFault("no R"), "no R"), (ZeroDivisionError(), "slr failed with ZeroDivisionError")],
)
def test_the_machines_fault_leaves_the_score_blank(ask, fault, why):
    assert brief(marked(ask(), file(right), fault=fault)) == (None, f"not graded: {why}", [])


def test_the_files_are_kept_for_reading_if_their_output_cannot_be(ask):
    attempt = Attempt([Run([Step(assigned={"b": 1.0}), Step(output=[(None, "in no place")])])])
    broken = SimpleNamespace(source=file().source, attempt_at=lambda question: attempt)
    [kept] = marked(ask(), broken).work["files"]
    assert kept["blocks"][0]["text"] == "f = None"
    assert kept["output"] == []


def test_each_mistake_is_listed_once(ask):
    def swapped(fit):
        return {"slope": fit.intercept, "intercept": fit.slope}

    mark = marked([ask(function="f"), ask(function="f")], file(swapped))
    assert mark.mistakes == ["coefficients-swapped"] and mark.status == "graded"


def test_a_known_mistake_is_not_put_down_to_an_error(ask):
    work = file(lambda fit: {"r_squared": fit.rvalue}, errors=["line 1: ValueError: no"])
    mark = marked(ask({"r_squared": 1}), work)
    assert brief(mark) == (0, "graded", [[]]) and not mark.tasks[0].notes


def test_altered_copies_show_a_hidden_mistake_and_what_follows_from_it(ask):
    def halved(fit):
        intercept_p = stats.t.sf(abs(fit.intercept / fit.intercept_stderr), 10)
        return {"intercept_p": intercept_p, "slope_p": round(fit.pvalue / 2, 2)}

    mark = marked(ask({"intercept_p": 1, "slope_p": 1, "sigma": 1}), file(halved))
    assert mark.mistakes == ["one-sided"]
    assert sorted(v.kind for v in mark.tasks[0].verdicts) == ["follows", "missing", "mistake"]

    def same_each_time(fit):
        return {"slope_p": stats.linregress(TWELVE["x"], TWELVE["y"]).pvalue}

    mark = marked(ask({"slope_p": 1}, vary_data=False), file(same_each_time))
    assert brief(mark) == (1, "graded", [[]])


def test_a_mistake_is_named_in_work_that_has_the_data_from_elsewhere(ask):
    work = file(lambda fit: {"r_squared": np.corrcoef(TWELVE["x"], TWELVE["y"])[0, 1]})
    assert marked(ask({"r_squared": 1}), work).mistakes == ["r-for-r-squared"]


def test_a_script_is_judged_on_the_instructors_data_and_a_function_on_all(ask):
    on_own_data = stats.linregress(TWELVE["x"], TWELVE["y"]).slope

    def only_there(fit):
        return {"slope": fit.slope if np.isclose(fit.slope, on_own_data) else fit.slope + 40}

    script = ask({"slope": 1})
    assert marked(script, file(only_there)).score == 1
    assert (
        marked(ask({"slope": 1}, function="f", data=script.task.data), file(only_there)).score == 0
    )


def test_a_typed_answer_is_constant_and_an_absent_one_is_missing(ask):
    typed = Step("line 2", literals={0.6217}, assigned={"slope": 0.6217})
    [task] = marked(ask(), file(steps=[typed])).tasks
    assert {v.quantity: v.kind for v in task.verdicts} == {
        "slope": "constant",
        "intercept": "missing",
    }


@pytest.mark.parametrize(
    ("attempt", "status"),
    [
        ({}, "missing answers"),
        ({"syntax_errors": ["line 1: bad"]}, "syntax error"),
        ({"errors": ["line 1: ValueError"], "syntax_errors": ["line 3: bad"]}, "error"),
        ({"errors": ["line 1: ValueError", "line 2: timed out"]}, "timed out"),
        ({"errors": ["line 1: MemoryError: "]}, "out of memory"),
        ({"errors": ["line 1: cannot allocate vector"]}, "out of memory"),
        ({"errors": ["too many processes"]}, "too many processes"),
        ({"errors": [NO_PACKAGE]}, "missing answers"),  # which nothing needed
    ],
)
def test_why_an_answer_is_missing(ask, attempt, status):
    assert marked(ask(), file(slope, **attempt)).status == status
    assert marked(ask(), file(right, **attempt)).status == "graded"


def test_each_trouble_is_named_once(ask):
    tasks = [ask({"slope": 1}), ask(), ask(), ask(function="f")]
    work = file(slope)
    absent = SimpleNamespace(
        source=work.source,
        attempt_at=lambda q: Attempt(found=False) if q.task.function else work.attempt_at(q),
    )
    mark = marked(tasks, absent)
    assert mark.status == "missing answers; missing function"
    assert mark.tasks[3].notes == ["No function called f was found."]


def test_an_error_opens_a_lost_mark_unless_the_function_had_its_chance(ask):
    error = "line 1: ValueError: no"
    [task] = marked(ask(), file(slope, errors=[error])).tasks
    assert (open_marks(task), task.notes) == (
        {"intercept": f"an error may have cost it ({error})"},
        [error],
    )
    assert not open_marks(
        marked(ask({"slope": 1, "intercept": 0}), file(slope, errors=[error])).tasks[0]
    )

    mark = marked(ask(function="f"), file(errors=[error]))
    assert brief(mark) == (0, "error", [[]]) and mark.tasks[0].notes == [error]
    unparsed = file(runs=[], found=False, syntax_errors=[error, "line 2: bad"])
    mark = marked(ask(function="f"), unparsed)
    assert brief(mark) == (0, "syntax error", [["intercept", "slope"]])
    assert mark.tasks[0].notes == [error, "No function called f was found."]


def test_each_lost_mark_has_its_own_error_and_the_model_that_was_fitted(ask):
    other = Model({"coefficients": np.array([5.0, 7.0])}, None, "y", "y ~ z", 7, "line 2")
    steps = [Step("line 2", models=[other])]
    steps += [Step("line 3", "slope = 1 / 0", errors=["line 3: a"])]
    steps += [Step("line 4", "intercept = 1 / 0", errors=["line 4: b"])]
    [task] = marked(ask(), file(runs=[Run(steps), Run(), Run()], errors=["line 1: c"])).tasks
    fitted = "line 2 fits y ~ z on 7 rows; the question asks for y ~ x on 12."
    assert task.notes == [fitted, "line 3: a", "line 4: b"]


def test_a_doubt_about_a_value_is_kept_before_one_about_an_error(ask):
    near = file(lambda fit: {"slope": 1.02 * fit.slope}, errors=["line 1: no"])
    assert "few percent" in open_marks(marked(ask({"slope": 1}), near).tasks[0])["slope"]


def test_errors_quote_only_the_instructors_own_data(ask):
    error = "line 1: ValueError:\n  4.25 in hw2019.csv"
    work = file(code="f = 'hw2019.csv'", errors=[error])
    assert marked(ask(), work).tasks[0].notes == ["line 1: ValueError: 4.25 in hw2019.csv"]
    masked = ["line 1: ValueError: # in hw2019.csv"]
    assert marked(ask(function="f"), work).tasks[0].notes == masked
    on_copies = [Run(), *[Run([Step(errors=[error])])] * 2]
    for runs in on_copies, []:
        work = file(code="f = 'hw2019.csv'", errors=[error], runs=runs)
        attempt = Attempt(runs, [error])
        work.attempt_at = lambda question, attempt=attempt: attempt
        assert marked(ask(), work).tasks[0].notes == masked


def test_a_missing_file_comes_with_its_cure(ask):
    [note] = marked(ask(), file(errors=["line 1: the file a.txt is missing"])).tasks[0].notes
    assert note == (
        "line 1: the file a.txt is missing. "
        "If it is the course's, the assignment must list it in `files`"
    )


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("cell 2, line 3: item 4 of 5", "cell 2, line 3: item 4 of #"),
        ("line 1234, line 12345, line 1.5, inline 3", "line 1234, line #, line #, inline #"),
        ("b1, x12y, x123, 2019, a.csv7", "b1, x12y, x#, #, a.csv#"),
        ("[Errno 2] 'Hw2019.csv' has no X1.", "[Errno 2] 'Hw2019.csv' has no X1."),
        ("a" * 400, "a" * 300),
    ],
)
def test_numbers_are_masked_unless_they_are_names_places_or_the_students_words(message, told):
    assert without_numbers(message, "read('Hw2019.csv', 2019)") == told


def test_a_missing_package_blanks_the_score_only_if_it_may_have_cost_an_answer(ask):
    def lacking(answer=lambda fit: {}, **more):
        return file(answer, NEEDS_PACKAGE + "\nf = None", [NO_PACKAGE, NO_NAME], **more)

    blank = "not graded: the package not_installed is not installed"
    zeros = lacking(lambda fit: {"slope": 0, "intercept": 0})
    for work in lacking(), {"a.py": file(slope), "b.py": lacking()}:
        assert marked(ask(), work).status == blank
    assert marked(ask(function="f"), zeros).status == blank
    assert marked(ask(), lacking(right)).score == 3
    assert marked(ask(), lacking(wrong)).score == 1
    assert marked(ask(function="f"), {"a.py": file(slope), "b.py": lacking()}).score == 2
    stub = file(lambda fit: {"slope": fit.slope}, steps=[Step(assigned={"intercept": 0.0})])
    assert marked(ask(), {"a.py": stub, "b.py": lacking()}).score == 2


def test_a_lost_mark_is_open_if_a_file_that_was_passed_over_has_it_right(ask):
    for question in ask(), ask(function="f"):
        mark = marked(question, {"new.py": file(wrong, "f = 1"), "old.py": file(right)})
        [task] = mark.tasks
        assert (mark.score, task.files, task.passed_over) == (1, ["new.py"], ["old.py"])
        assert open_marks(task) == {"slope": "old.py, which was not marked, has the right value"}
        [task] = marked(question, {"new.py": file(wrong, "f = 1"), "old.py": file(wrong)}).tasks
        assert not open_marks(task)


def test_files_named_for_tasks_answer_them_if_there_are_several(ask):
    files = {"q2.py": file(wrong, "f = 2"), "q1.py": file(right, "f = 1")}
    mark = marked([ask(function="f"), ask(function="f")], files)
    assert [task.files for task in mark.tasks] == [["q1.py"], ["q2.py"]]
    assert marked(ask(function="f"), files).files == ["q2.py"]


def test_a_script_takes_from_other_files_what_its_main_one_lacks(ask):
    files = {"a.py": file(slope), "b.py": file(lambda fit: {"intercept": fit.intercept}, "b")}
    mark = marked(ask(), files)
    assert (mark.score, mark.files) == (3, ["a.py", "b.py"])


def test_one_number_pays_for_one_task_without_a_question(ask):
    first, second, third = (ask({"slope": 1}, name) for name in ("first", "second", "third"))
    told = {"slope": "the same number has paid for first"}
    mark = marked([first, second], file(slope))
    assert mark.score == 2 and [open_marks(task) for task in mark.tasks] == [{}, told]

    twice = file(lambda fit: {"slope": fit.slope, "b1": fit.slope * (1 + 1e-14)})
    assert [open_marks(task) for task in marked([first, second, third], twice).tasks] == [
        {},
        {},
        told,
    ]


def test_two_true_values_are_the_same_to_nine_figures_however_small(ask):
    [task] = marked(ask({"slope_p": 1}), file(lambda fit: {"slope_p": fit.pvalue})).tasks
    p = np.array([stats.linregress(TWELVE["x"], TWELVE["y"]).pvalue])
    assert task.has_paid_for(p * (1 + 1e-10)) and not task.has_paid_for(p * (1 + 1e-7))


def test_functions_counts_and_different_numbers_share_nothing(ask):
    def everything(fit):
        return right(fit) | {"n": 12}

    function = ask({"slope": 1}, function="f", data=ask().task.data)
    for tasks in (
        [function, ask({"slope": 1})],
        [ask({"n": 1}), ask({"n": 1})],
        [ask({"intercept": 1}), ask({"slope": 1})],
        [ask({"coefficients": 1}), ask({"slope": 1})],
    ):
        mark = marked(tasks, file(everything))
        assert mark.score == 2 and not any(
            "paid" in d for t in mark.tasks for d in open_marks(t).values()
        )


def test_forbidden_work_scores_nothing(ask):
    work = file(right, names={"numpy.polyfit", "scipy.stats", "slr.lm"})
    mark = marked([ask(), ask()], work, forbid=("polyfit", "lm_robust", "scipy"))
    assert brief(mark) == (0, "forbidden: uses polyfit, scipy, slr", []) and mark.files == ["a.py"]
    assert (
        marked(ask(), file(names={"numpy.polyfit"}), forbid=("polyfit",)).status[:9] == "forbidden"
    )


def test_only_files_that_answer_are_searched_and_those_that_they_load(ask):
    helper, tasks = file(code="import numpy", names={"numpy.polyfit"}), [ask({"slope": 1})]
    files = {"a.py": file(slope, "import helper"), "helper.py": helper}
    assert marked(tasks, files, forbid=("polyfit",)).status == "forbidden: uses polyfit"
    assert marked.started[-1] == Program("helper.py", helper.source, {"helper.py": helper.source})
    assert marked(tasks, files).score == 1 and len(marked.started) == 2
    assert list(marked.started[0].modules) == ["helper.py"]

    own = {"a.py": file(slope, "import helper", names={"numpy.polyfit"}), "helper.py": file()}
    assert marked(tasks, own, forbid=("polyfit",)).status == "forbidden: uses polyfit"

    files["a.py"] = file(slope, "pass")
    assert marked(tasks, files, forbid=("polyfit",)).score == 1
    assert marked.started[0].modules == {}  # what is not searched cannot be loaded

    failing = file(code="f = None", names={"numpy.polyfit"})
    mark = marked([*tasks, ask(function="f")], files | {"f.py": failing}, forbid=("polyfit",))
    assert (mark.score, mark.files) == (1, ["a.py"])


def test_slr_may_check_the_work_but_not_do_it_even_in_another_file(ask):
    helper = file(code="import slr", names={"slr.lm"})
    files = {"a.py": file(right, "import helper"), "helper.py": helper}
    assert marked(ask(), files).status == "forbidden: uses slr"
    used = ["slr.lm", "slr.arma.regress", "slr.cli"]
    harmless = ["slr", "slr.check", "slr.my_own_fit", "mine.lm", "slr.pytest"]
    assert [name for name in used + harmless if fits_with_slr(name)] == used


def test_a_rule_matches_whole_parts_of_a_name():
    rules = ["np.linalg", "pandas.DataFrame.cov", "stats::lm", "lm.fit", "poly", "fit.lm"]
    names = ["numpy.linalg.lstsq", "pd.DataFrame.cov", "stats::lm.fit", "numpy.polyfit"]
    assert forbidden(names, rules) == rules[:4]


def test_a_task_by_hand_has_no_verdicts_and_is_drawn_even_if_marking_fails(ask):
    question = ask()
    by_hand = replace(question, task=replace(question.task, points={}, by_hand={"plot": 2}))
    mark = marked(by_hand, file(errors=["line 1: no"]))
    assert brief(mark) == (0, "graded", [[]]) and mark.tasks[0].verdicts == []
    [kept] = marked(by_hand, file(), fault=ZeroDivisionError()).work["files"]
    assert [line["text"] for line in kept["output"]] == ["Drawn"]
