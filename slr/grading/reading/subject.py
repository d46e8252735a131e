"""What a question is about: its true values, its model, and the names that fit its quantities."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from ...base.spelling import squeezed
from ...marking.diagnosis import Examiner
from ...marking.meanings import CLEAR, OTHER_USES, meaning, words_of
from ...marking.working import Array, Problem
from ...reference.quantities import PER_ROW, QUANTITIES
from ..questions.assignment import Task
from ..questions.datasets import Question
from ..running.records import Model

SAME = 1e-6  # two routes through one calculation agree to this
LIMIT = re.compile(r"\[?0\.(\d\d)\d*\]?|(\d+)[\d.]* ?%")  # a column of confint, such as 2.5 %
# Programs use these words for much else.
EVERYDAY = {"n", "df", "f", "int", "const", "constant", "gradient", "params", "parameters"}


class Naming(IntEnum):
    """How well a label fits a quantity."""

    NONE = 0
    LOOSE = 1  # `b` or `se`, which may mean several things
    QUALIFIED = 2  # `slope_men`, or "The slope in 2016"
    PLAIN = 3  # `slope`, `b1` or "SE of the slope"


@dataclass(frozen=True)
class Subject:
    question: Question
    others: Sequence[Question] = ()  # the assignment's other tasks, whose answers are no rivals

    @property
    def task(self) -> Task:
        return self.question.task

    @property
    def problem(self) -> Problem:
        return self.question.examiner.problems[0]

    @property
    def is_judged_on_own_data(self) -> bool:
        """A script may take the course's data from anywhere, so it need not see altered copies."""
        is_one_set = len(self.question.examiner.problems) == 1  # as when it has only `files`
        return (bool(self.task.data) or is_one_set) and not self.task.function

    @property
    def judge(self) -> Examiner:
        examiner = self.question.examiner
        return examiner.on_first() if self.is_judged_on_own_data else examiner

    def truths(self, name: str) -> list[Array]:
        """The value on every data set, altered copies included."""
        return list(self.question.examiner.expected(name))

    def values_of(self, names: Iterable[str], elsewhere: bool = False) -> Array:
        """The true values of these quantities, in this task or else in the others."""
        found = [np.zeros(0)]
        for name in names:
            for examiner in (q.examiner for q in (self.others if elsewhere else [self.question])):
                is_built_in = name in QUANTITIES and not examiner.problems[0].objection(name)
                if name in examiner.custom or (is_built_in and examiner.problems[0].model.terms):
                    found.append(examiner.truth(name))
        return np.concatenate(found)

    @cached_property
    def custom(self) -> list[str]:
        """The quantities that the solution supplies, in any task."""
        return [name for each in [self.question, *self.others] for name in each.task.custom]

    @cached_property
    def statistics(self) -> Array:
        """Every statistic of every task, asked for or not."""
        names = [name for name in QUANTITIES if name not in PER_ROW] + self.custom
        return np.append(self.values_of(names), self.values_of(names, elsewhere=True))

    def mistaken(self, name: str) -> list[Array]:
        """What each known mistake would make of a quantity."""
        examiner = self.question.examiner
        return [next(examiner.expected(name, (slip,))) for slip in examiner.slips_in(name)]

    def is_fitted_by(self, model: Model, elsewhere: bool = False) -> bool:
        """Whether a model is the question's, or another task's, with its terms in any order."""
        b = np.sort(model.coefficients[np.isfinite(model.coefficients)])
        for question in self.others if elsewhere else [self.question]:
            truth = question.examiner.problems[0].model.truth["coefficients"]
            truth = np.sort(truth[np.isfinite(truth)])
            if b.shape == truth.shape and np.allclose(b, truth, SAME, 1e-12):
                return True
        return False

    @cached_property
    def variables(self) -> set[str]:
        return set(words_of(self.problem.model.formula.text))

    def meanings(self, label: str) -> dict[str, Naming]:
        """The quantities that a label may stand for."""
        words = words_of(label)
        for name in self.task.custom:
            if squeezed(label) == squeezed(name):
                return {name: Naming.PLAIN}
        sense = meaning(label)
        if sense.stray_words:  # "slope for height" is as plain as "slope"
            sense = meaning(" ".join(w for w in words if w.isdigit() or w not in self.variables))
        naming = Naming.QUALIFIED if sense.stray_words else Naming.PLAIN
        if sense.doubt != CLEAR or (label.lower() in EVERYDAY and not self.task.function):
            naming = Naming.LOOSE
        found = dict.fromkeys(sense.quantities, naming)
        # Among several predictors, b1 need not be the one that is asked about.
        if len(self.problem.model.terms) > 2 and "slope" not in words:
            found |= {name: Naming.LOOSE for name in found if name.startswith("slope")}
        found = {OTHER_USES[name]: Naming.LOOSE for name in found if name in OTHER_USES} | found
        if "df_residual" in found:
            found["anova_df"] = Naming.LOOSE
        if limit := LIMIT.fullmatch(label):
            end = "upper" if int(limit[1] or limit[2]) >= 50 else "lower"
            found[f"coefficient_{end}"] = Naming.LOOSE
        for name in self.task.custom:  # "RMSE" may mean test_rmse, and so may "final test RMSE"
            if words and (set(words) <= set(words_of(name)) or set(words) > set(words_of(name))):
                found[name] = Naming.LOOSE
        return found
