"""Homework as courses set it: which value is the answer, and what is said when that is unclear."""

import pytest
from students import brief, grade, needs_r, needs_sandbox, write

pytestmark = needs_sandbox

# R's built-in data set `women`, with a column that the question does not use.
WEIGHTS = [115, 117, 120, 123, 126, 129, 132, 135, 139, 142, 146, 150, 154, 159, 164]
WOMEN = "height,weight,age\n"
WOMEN += "".join(f"{58 + i},{weight},{30 + i * 7 % 10}\n" for i, weight in enumerate(WEIGHTS))
HEAD = 'data = "women.csv"\nformula = "weight ~ height"\n'
FOUR = HEAD + "[[task]]\npoints = { slope = 1, slope_se = 1, slope_t = 1, r_squared = 1 }\n"
FIT = 'd <- read.csv("women.csv"); m <- lm(weight ~ height, d)\n'
SUMMARY = FIT + "summary(m)\n"
LOAD = "import numpy as np\nx, y, age = np.loadtxt('women.csv', delimiter=',', skiprows=1).T\n"
SLOPE = HEAD + "[[task]]\npoints.slope = 1\n"
LINE = '[[task]]\nfunction = "f"\npoints = { intercept = 1, slope = 1 }\n'


def graded(folder, assignment, files):
    write(folder, {"women.csv": WOMEN})
    return {name: brief(row) for name, row in grade(folder, assignment, files).items()}


def scores(folder, assignment, files):
    return {name: row[0] for name, row in graded(folder, assignment, files).items()}


def marks(folder, assignment, files):
    """Each student's score, and how many of their marks are open."""
    write(folder, {"women.csv": WOMEN})
    rows = grade(folder, assignment, files)
    return {name: (float(row["score"]), int(row["open"])) for name, row in rows.items()}


def text_of(folder, name):
    return " ".join((folder / "results" / name).read_text(encoding="utf-8").split())


@needs_r
def test_other_questions_and_models_spoil_nothing(tmp_path):
    other = "o <- lm(weight ~ age, d)\n"
    files = {
        "built in.R": "summary(lm(weight ~ height, women))",
        "chosen.R": SUMMARY.replace('"women.csv"', "choose.files()"),
        "by address.R": SUMMARY.replace("women.csv", "http://localhost/data/Women (1).csv"),
        "by package.R": "data(women)\nsummary(lm(weight ~ height, datasets::women))",
        "typed data.R": f"a <- 58:72; b <- c{tuple(WEIGHTS)}\nsummary(lm(b ~ a))",
        "vague.R": SUMMARY + "t <- (coef(m)[2] - 0.15) / sqrt(vcov(m)[2, 2]); t\nse <- 5.9; se",
        "reversed.R": SUMMARY + "m <- lm(height ~ weight, d)\nsummary(m)",
        "after.R": SUMMARY + other + "slope <- coef(o)[2]; r2 <- summary(o)$r.squared; r2",
        "before.R": FIT + other + "slope <- coef(o)[2]; slope\nsummary(m)",
        "by hand.R": SUMMARY + "r_squared <- cor(d$age, d$weight)^2",
        "inline.R": SUMMARY + "slope <- coef(lm(height ~ weight, d))[2]",
        "subset.R": SUMMARY + "e <- d[1:9, ]\nslope <- cov(e$height, e$weight) / var(e$height)",
        "other data.R": SUMMARY + "slope <- cov(cars$speed, cars$dist) / var(cars$speed)",
        "simulation.R": SUMMARY + "beta_1 <- 2\ny <- beta_1 * d$height + rnorm(15)",
        "ingredient.R": SUMMARY + "r2 <- cor(d$height, d$weight)\ncat('R2:', r2^2)",
        "percent.R": FIT + "coef(summary(m))\ncat('R2 is', 100 * summary(m)$r.squared, '%')",
        "retyped.R": SUMMARY + "slope <- 3.45",
    }
    found = marks(tmp_path, FOUR, files)
    assert {score for score, _ in found.values()} == {4}
    # These give the answer's own name to another value, which only a person can put aside.
    rivals = {"after", "before", "by hand", "inline", "subset", "other data"}
    assert {name for name, (_, waiting) in found.items() if waiting} - {"ingredient"} == rivals


@needs_r
def test_a_named_mistake_stands_over_a_summary_and_any_other_rival_is_open(tmp_path):
    files = {
        "after.R": SUMMARY + "r_squared <- cor(m$model$height, m$model$weight)",
        "before.R": "R2 <- cor(women$height, women$weight)\nsummary(lm(weight ~ height, women))",
        "adjusted.R": SUMMARY + 'cat("R-squared:", summary(m)$adj.r.squared)',
        "unknown.R": SUMMARY + "r_squared <- var(resid(m)) / var(d$weight)",
        "typed.R": SUMMARY + "r_squared <- 1",
    }
    assert graded(tmp_path, FOUR, files) == {
        **dict.fromkeys(["after", "before", "adjusted"], ("3", "graded", "r-for-r-squared")),
        **dict.fromkeys(["unknown", "typed"], ("4", "graded", "")),
    }
    assert "Read from line 3, `r_squared`." in text_of(tmp_path, "feedback/after.txt")
    assert "line 3, `r_squared` has another value" in text_of(tmp_path, "feedback/typed.txt")
    assert "instructor" not in text_of(tmp_path, "feedback/after.txt")


@needs_r
def test_only_the_questions_model_counts_and_only_when_shown(tmp_path):
    files = {
        "unshown.R": FIT + "s <- summary(m)",
        "bare.R": FIT + "m",
        "swapped.R": "summary(lm(height ~ weight, women))",
        "other.R": FIT + "summary(lm(weight ~ age, d))",
    }
    assert graded(tmp_path, FOUR, files) == {
        "unshown": ("0", "missing answers", ""),
        "bare": ("1", "missing answers", ""),
        "swapped": ("3", "graded", "x-y-swapped"),
        "other": ("0", "missing answers", ""),
    }


@needs_r
def test_tables_are_read_by_their_names_in_any_order(tmp_path):
    task = 'formula = "y ~ a + b"\n[[task]]\n'
    task += "points = { coefficients = 1, coefficient_lower = 1, sse = 1, df_residual = 1 }"
    start = 'm <- lm(y ~ b + a, read.csv("data.csv"))\nanova(m)\n'
    files = {
        "right.R": start + "coef(m)\nconfint(m)",
        "level.R": start + "coef(m)\nconfint(m, level = 0.9)",
    }
    assert graded(tmp_path, task, files) == {
        "right": ("4", "graded", ""),
        "level": ("3", "graded", "wrong-level"),
    }


def test_a_summary_answers_only_what_it_shows(tmp_path):
    task = HEAD + "level = 0.99\nnull = 3\n[[task]]\n"
    task += "points = { slope = 1, slope_t = 1, slope_p = 1, slope_lower = 1, slope_upper = 1 }"
    code = "import pandas as pd, statsmodels.formula.api as smf\n"
    code += 'print(smf.ols("weight ~ height", pd.read_csv("women.csv")).fit().summary())'
    assert graded(tmp_path, task, {"ada.py": code}) == {"ada": ("1", "missing answers", "")}


@needs_r
def test_one_interval_does_not_answer_for_the_other(tmp_path):
    task = HEAD + "newdata.height = 70\n[[task]]\npoints = { mean_lower = 1, mean_upper = 1, "
    task += "prediction_lower = 1, prediction_upper = 1 }"
    at = FIT + "predict(m, data.frame(height = c({})), interval = '{}')\n"
    files = {
        "mean.R": at.format("70", "confidence"),
        "new.R": at.format("70", "prediction"),
        "both.R": at.format("60, 70", "confidence") + at.format("70, 75", "prediction"),
    }
    files["elsewhere.R"] = at.format("60", "confidence") + at.format("60", "prediction")
    assert scores(tmp_path, task, files) == {"mean": "2", "new": "2", "both": "4", "elsewhere": "0"}


def test_typed_answers_earn_nothing_unless_the_data_do_not_vary(tmp_path):
    files = {
        "literal.py": "slope = 3.45",
        "arithmetic.py": "a = 69\nslope = a / 20",
        "text.py": LOAD + "print('The slope for height is 3.45')",
        "disguised.py": LOAD + "slope = 3.45 + 0 * y[0]",
        "function.py": "def main():\n    print('Slope:', round(3.4501, 2))\nmain()",
    }
    assert set(scores(tmp_path / "a", SLOPE, files).values()) == {"0"}
    assert "typed in" in text_of(tmp_path / "a", "feedback/literal.txt")
    assert set(scores(tmp_path / "b", "vary_data = false\n" + SLOPE, files).values()) == {"1"}


@needs_r
def test_arithmetic_on_retyped_numbers_is_open(tmp_path):
    task = HEAD + "newdata.height = 70\n[[task]]\npoints.predicted = 1"
    by_hand = "-87.51667 + 3.45 * 70"
    files = {"own.R": SUMMARY + by_hand, "copied.R": by_hand}
    assert marks(tmp_path, task, files) == {"own": (1, 1), "copied": (0, 1)}


def test_altered_copies_show_a_mistake_that_the_data_hide(tmp_path):
    task = HEAD + "[[task]]\npoints.slope_p = 1"
    code = LOAD + "from scipy import stats\nfit = stats.linregress(x, y)\n"
    code += "slope_p = round(stats.t.sf(abs(fit.slope / fit.stderr), 13), 4)"
    assert graded(tmp_path, task, {"ada.py": code}) == {"ada": ("0", "graded", "one-sided")}


def test_scattered_guesses_are_open(tmp_path):
    start = LOAD + "guesses = lambda: [y.mean(), np.polyfit(x, y, 1)[0], y.std()]\n"
    files = {
        "list.py": start + "slope = guesses()\nprint(slope)",
        "printed.py": start + "print('slope:', guesses())",
        "loop.py": start + "for i in range(3): print('slope:', guesses()[i])",
        "rebound.py": start + "slope = guesses()[1]\nslope = guesses()[2]",
        "grid.py": LOAD + "for i in range(1500): print(f'try {i} slope {y[0] * i / 3e4:.3f}')",
    }
    assert marks(tmp_path, SLOPE, files) == {
        **dict.fromkeys(["list", "printed", "loop", "grid"], (0, 1)),
        "rebound": (1, 1),  # a right value beside an unexplained rival
    }
    assert "one of several candidates" in text_of(tmp_path, "feedback/list.txt")


def test_a_function_cannot_hedge(tmp_path):
    start = "import numpy as np\ndef f(x, y):\n    b, a = np.polyfit(x, y, 1)\n    return "
    files = {
        "lists.py": start + "{'slope': [0.5, b, a], 'intercept': [0.5, b, a]}",
        "dicts.py": start + "dict.fromkeys(['slope', 'intercept'], {'one': a, 'two': b})",
        "spare.py": start + "{'slope': 7, 'intercept': 0, 'foo': b, 'bar': a}",
    }
    assert set(scores(tmp_path, LINE, files).values()) == {"0"}


def test_names_that_textbooks_use_differently(tmp_path):
    start = LOAD + "e = y - np.polyval(np.polyfit(x, y, 1), x)\n"
    task = HEAD + "[[task]]\npoints = { sse = 1, ssr = 1, sigma = 1 }"
    sums = "{} = e @ e\n{} = 15 * y.var() - e @ e\nrmse = np.sqrt(e @ e / {})"
    files = {
        "usual.py": start + sums.format("RSS", "SSReg", 13),
        "econometrics.py": start + sums.format("SSR", "SSE", 13),
        "over n.py": start + sums.format("SSE", "SSR", 15),
    }
    assert graded(tmp_path, task, files) == {
        "usual": ("3", "graded", ""),
        "econometrics": ("3", "graded", ""),
        "over n": ("2", "graded", "variance-over-n"),
    }


def test_a_row_that_the_student_laid_out_is_open_if_slr_cannot_place_its_other_numbers(tmp_path):
    code = LOAD + "def main():\n    (b, a), v = np.polyfit(x, y, 1, cov=True)\n"
    code += "    print('Term    Estimate    SE')\n    print(f'Slope {b:.3f} {v[0, 0]:.5f}')\nmain()"
    task = HEAD + "[[task]]\npoints = { slope = 1, slope_se = 1 }"
    files = {"wrong.py": code, "right.py": code.replace("v[0, 0]", "v[0, 0] ** 0.5")}
    assert marks(tmp_path, task, files) == {"wrong": (1, 1), "right": (2, 0)}


def test_words_that_programs_use_for_other_things_spoil_nothing(tmp_path):
    start = LOAD + "import pandas as pd\nprint(np.polyfit(x, y, 1))\n"
    files = {
        "descent.py": start + "gradient = (x * y).mean()",
        "types.py": start + "print('dtypes: int64', 3 * y[0])",
        "package.py": start + "from scipy.stats import linregress\nback = linregress(y, x)",
    }
    task = HEAD + "[[task]]\npoints = { slope = 1, intercept = 1 }"
    assert set(scores(tmp_path, task, files).values()) == {"2"}


def test_a_cell_of_the_data_is_no_answer(tmp_path):
    code = LOAD + "print(np.round(y / 33.33, 2))\nratios = y / 33.333"  # each starts with 3.45
    assert scores(tmp_path, SLOPE, {"ada.py": code}) == {"ada": "0"}


def test_a_printed_equation(tmp_path):
    code = LOAD + "def main():\n    b, a = np.polyfit(x, y, 1)\n"
    code += "    print(f'weight = {b:.2f} * height - {-a:.2f}')\nmain()"
    task = HEAD + "[[task]]\npoints = { slope = 1, intercept = 1 }"
    assert scores(tmp_path, task, {"ada.py": code}) == {"ada": "2"}


@needs_r
def test_a_test_of_another_null_is_open_but_costs_nothing(tmp_path):
    code = SUMMARY + "t_slope <- (coef(m)[2] - 4) / sqrt(vcov(m)[2, 2])"
    assert marks(tmp_path, FOUR, {"ada.R": code}) == {"ada": (4, 1)}
    assert "line 3, `t_slope` has another value" in text_of(tmp_path, "feedback/ada.txt")


def test_an_answer_that_ignores_the_file_that_was_read_is_open(tmp_path):
    assert marks(tmp_path, SLOPE, {"ada.py": LOAD + "slope = 69 / 20 + 0 * y[0]"}) == {
        "ada": (0, 1)
    }
    assert "does not follow the altered data" in text_of(tmp_path, "feedback/ada.txt")


@needs_r
def test_a_function_may_return_a_fit_or_a_table(tmp_path):
    task = 'formula = "y ~ a + b"\n[[task]]\nfunction = "f"\narguments = ["formula", "data"]\n'
    files = {
        "fit.R": "f <- function(formula, data) lm(formula, data)",
        "table.R": "f <- function(formula, data) coef(summary(lm(formula, data)))",
        "results.py": "from statsmodels.formula.api import ols\ndef f(*a): return ols(*a).fit()",
    }
    task += "points = { coefficients = 1, std_errors = 2, p_values = 4, residuals = 8 }"
    assert scores(tmp_path, task, files) == {"fit": "9", "table": "7", "results": "15"}


def test_a_tuple_with_extras_and_intervals_in_either_layout(tmp_path):
    task = '[[task]]\nfunction = "f"\npoints = { coefficient_lower = 1, coefficient_upper = 1 }'
    start = "import statsmodels.api as sm\ndef f(x, y):\n"
    start += "    fit = sm.OLS(y, sm.add_constant(x)).fit(); ends = fit.conf_int()\n    return "
    files = {
        "rows.py": start + "{'beta_ci': ends}",
        "columns.py": start + "{'beta_ci': tuple(ends.T)}",
        "extras.py": start + "fit.resid, ends[:, 0], ends[:, 1]",
    }
    assert set(scores(tmp_path, task, files).values()) == {"2"}


def test_a_missing_file_is_named_and_a_failure_of_the_class_is_pointed_out(tmp_path):
    lost = "data = open('mlb11.RData')"
    files = {"ada.py": lost, "bo.py": "\n" + lost, "cy.py": LOAD + "m = y.mean()"}
    assert marks(tmp_path, SLOPE, files) == {"ada": (0, 1), "bo": (0, 1), "cy": (0, 0)}
    summary = text_of(tmp_path, "summary.txt")
    assert "2 of 3 submissions fail in the same way" in summary and "mlb11.RData" in summary
    assert "mlb11.RData is missing. If it is the course's" in text_of(tmp_path, "feedback/bo.txt")
    assert "slope: 0 of 1 Not given. Graded" in text_of(tmp_path, "feedback/cy.txt")


def test_errors_do_not_give_away_generated_data(tmp_path):
    code = "def f(x, y): raise ValueError(f'a{x[0]} b_{y[0]}')"
    assert scores(tmp_path, LINE, {"ada.py": code}) == {"ada": "0"}
    feedback = text_of(tmp_path, "feedback/ada.txt")
    assert "ValueError: a# b_" in feedback
    assert not any(map(str.isdigit, feedback.partition("ValueError")[2][:12]))


@pytest.mark.parametrize(
    ("code", "score"),
    [
        ("import nunpy\nslope = nunpy.polyfit()", "0"),
        ("import not_installed\nslope = not_installed.fit()", ""),
        ("import not_installed\n" + LOAD, "0"),
        ("import not_installed\n" + LOAD + "slope = np.polyfit(x, y, 1)[0]", "1"),
        (LOAD + "import slr\nslope = np.polyfit(x, y, 1)[0]\nslr.check({'slope': slope})", "1"),
        (LOAD + "import slr\nslope = np.polyfit(x, y, 1)[0]\nslr.lm('y ~ x', {})", "0"),
    ],
)
def test_imports(tmp_path, code, score):
    assert scores(tmp_path, SLOPE, {"ada.py": code}) == {"ada": score}


@needs_r
def test_a_chosen_coefficient_another_null_and_a_nested_test(tmp_path):
    task = 'formula = "y ~ a + b"\n[[task]]\nreduced = "y ~ a"\ncoefficient = "b"\nnull = 1\n'
    task += "points = { slope = 1, sse = 2, rmse = 4, slope_t = 8, f_statistic = 16 }"
    start = 'd <- read.csv("data.csv"); m <- lm(y ~ b + a, d)\nsummary(m)\n'
    rest = "anova(lm(y ~ a, d), m)\nsqrt(mean(resid(m)^2))\ns <- coef(summary(m))\n"
    files = {"summary.R": start, "all.R": start + rest + '(s["b", 1] - 1) / s["b", 2]'}
    assert scores(tmp_path, task, files) == {"summary": "1", "all": "31"}


@needs_r
def test_the_courses_files_arrive_as_they_were_saved(tmp_path):
    numbered = "".join(f"{i or ''},{line}\n" for i, line in enumerate(WOMEN.splitlines()))
    bare = WOMEN.partition("\n")[2].replace(",", "  ")
    write(tmp_path, {"women.csv": numbered, "table3.txt": bare})
    files = {
        "table.R": 'summary(lm(V2 ~ V1, read.table("C:/course/table3.txt")))',
        "numbered.py": "import pandas as pd, statsmodels.formula.api as smf\n"
        'd = pd.read_csv("women.csv").drop(columns="Unnamed: 0")\n'
        'print(smf.ols("weight ~ height", d).fit().summary())',
    }
    rows = grade(tmp_path, 'files = ["table3.txt"]\n' + FOUR, files)
    assert {row["score"] for row in rows.values()} == {"4"}
