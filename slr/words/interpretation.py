"""What a fitted model says, in sentences.

A slope b compares the mean response of two cases that differ by 1 in one predictor and in nothing
else. Logarithms turn differences into ratios, on either side of the ~:

    y ~ x              x is 1 higher      the mean of y is higher by b
    y ~ log(x)         x is doubled       the mean of y is higher by b·log 2
    log(y) ~ x         x is 1 higher      the median of y is multiplied by exp(b)
    log(y) ~ log(x)    x is doubled       the median of y is multiplied by 2^b

Why the median? The model gives the mean of log y, which for symmetric errors is also its median.
exp keeps values in order, so it carries a median over, but it does not carry a mean over. For the
same reason, the ends of an interval can be put through the same sum as the estimate.

None of this says what would happen if x were changed. The sentences speak only of association.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..base.arguments import require_level
from ..base.arithmetic import quietly
from ..data.factors import Factor
from ..formula import predictors
from ..formula.new_rows import request_for_weights
from ..formula.syntax import Node, name_node
from ..linear.lm import Fit
from ..linear.model import Model, read_new_rows
from ..linear.slopes import Estimate, estimate
from ..series.arima import ArimaFit
from . import scenarios
from .extrapolation import cautions
from .wording import (
    Text,
    digits_for,
    joined,
    numeral,
    p_text,
    percent,
    period_text,
    power_of_e,
    text_of,
    weight_text,
)

CAUTION = (
    "These are associations, and they hold as far as the model fits. What would happen if a "
    "predictor were changed depends on how the data were collected."
)


@quietly
def interpret(
    fit: Model, newdata: Any = None, level: float = 0.95, units: Any = None, per: Any = None
) -> Text:
    """Put each estimate, its interval, and any predictions at `newdata` into words.

    `units` names the units of columns, as in {"dist": "ft"}. `per` chooses the step in a
    predictor: {"Year": 100}, or {"Year": "sd"} for a standard deviation, or "sd" for all. For a
    logged predictor the step is a multiple, so {"gdp": 10} compares a GDP with ten times it.

    >>> from slr import lm
    >>> fit = lm("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})
    >>> print(interpret(fit, units={"y": "kg"}).splitlines()[2])  # doctest: +NORMALIZE_WHITESPACE
    Each increase of 1 in x is associated with a change of 0.6 kg in the mean of y
    (95% CI -0.3001 to 1.5; p = 0.124).
    """
    newdata = read_new_rows(fit, newdata, "interpret")
    require_level(level)
    design = fit.design
    pieces = predictors.predictors(design)
    sentences = Sentences(fit, level, pieces, scenarios.read_units(design, units))
    steps = scenarios.read_steps(design, pieces, per)
    paragraphs = [[f"The model is {design.formula.text}, with n = {fit.n}."]]
    for piece in pieces:
        is_factor = isinstance(predictors.evaluate(design, piece), Factor)
        step = steps.get(piece.text)
        about = sentences.levels(piece) if is_factor else sentences.slopes(piece, step)
        paragraphs.append([*about])
    paragraphs += [[*sentences.baseline()], [*sentences.scatter()]]
    if newdata is not None:
        paragraphs.append([*sentences.predictions(newdata)])
    return text_of([*paragraphs, [CAUTION] if pieces else []])


@dataclass(frozen=True)
class Sentences:
    """A fit, and the choices that all its sentences share."""

    fit: Model
    level: float
    pieces: list[Node]
    units: dict[str, str]

    @property
    def response(self) -> str:
        return self.fit.design.formula.response

    @property
    def logged(self) -> tuple[str, float] | None:
        """If the response is a logarithm: of what, and the natural log of its base."""
        design = self.fit.design
        return predictors.as_logarithm(design, design.formula.variables[self.response])

    def unit(self, name: str) -> str:
        return f" {self.units[name]}" if name in self.units else ""

    def numbers(self, found: Estimate, times: float, ratio: bool = False) -> tuple[str, str]:
        """An estimate and its interval, multiplied by `times`, and if a `ratio` put through exp."""
        value, *ends = (times * x for x in (found.value, found.lower, found.upper))
        gap = ends[1] - value
        centre, lower, upper = (
            power_of_e(x, gap) if ratio else numeral(x, digits_for(x, gap))
            for x in (value, *sorted(ends))
        )
        return centre, f"{lower} to {upper}" if found.se > 0 else ""

    def evidence(self, interval: str, p_value: float = math.nan) -> str:
        test = "" if math.isnan(p_value) else f"; {p_text(p_value)}"
        return f" ({100 * self.level:.10g}% CI {interval}{test})" if interval else ""

    def change(self, found: Estimate, step: float) -> str:
        """What goes with a step, on the scale on which the model was fitted."""
        centre, interval = self.numbers(found, step)
        amount = f"{centre}{self.unit(self.response)}"
        evidence = self.evidence(interval, found.p_value)
        return f"a change of {amount} in the mean of {self.response}{evidence}"

    def outcome(self, found: Estimate, step: float) -> str:
        """What goes with a step, with any logarithm of the response undone."""
        if not self.logged:
            return self.change(found, step)
        # A change d in log y, to base B, multiplies y by B^d = exp(d·log B).
        name, log_base = self.logged
        centre, interval = self.numbers(found, step * log_base, ratio=True)
        evidence = self.evidence(interval, found.p_value)
        text = f"a median of {name} that is {centre} times as large{evidence}"
        if not 0 < abs(exponent := found.value * step * log_base) < 10:
            return text
        share = math.expm1(exponent)  # exp(d) − 1
        return f"{text}, or {percent(abs(share))} {'higher' if share > 0 else 'lower'}"

    def others(self, piece: Node) -> list[str]:
        """The sentence that says what is held fixed, if anything is."""
        design = self.fit.design
        rest = predictors.sources(design, predictors.variables(design), outside=piece)
        return [f"The comparison holds {joined(rest)} fixed."] if rest else []

    def slopes(self, piece: Node, per: Any) -> Iterator[str]:
        """The sentences about a numeric predictor."""
        design, name = self.fit.design, piece.text
        terms = joined(list(predictors.terms_with(design, piece)))
        depends = predictors.moderators(design, piece)
        if depends:
            yield (
                f"No single slope exists for {name}: it enters through {terms}, so its slope "
                f"can depend on {joined(depends)}. slr.slope_at gives the slope at any point."
            )
        if piece.kind == "name" and predictors.is_categorical(design, piece.value):
            return
        # On a curve, the slope holds only for an instant: it is the rate of the tangent.
        curved = bool(set(depends).intersection(piece.names()))
        places, rows = scenarios.typical_points(design, self.pieces, depends)
        for place, c in zip(places, predictors.rates(design, rows, piece).T):
            found = estimate(self.fit, c, self.level)
            if math.isnan(found.value):
                yield sentence(place, f"the data cannot determine the slope in {name}")
            elif curved:
                words, step = self.step(piece, per)
                rate = f"{self.change(found, step)} for each {words}"
                yield sentence(place, f"the tangent to the curve shows {rate}")
            else:
                yield from (sentence(place, text) for text in self.one_slope(piece, per, found))
        if piece.kind != "name" and not predictors.as_logarithm(design, piece):
            for column in predictors.sources(design, [piece]):
                if predictors.moderators(design, name_node(column)):
                    yield f"That step is in {name}. No single slope exists for {column} itself."
        yield from self.others(piece)

    def step(self, piece: Node, per: Any) -> tuple[str, float]:
        """A step in a predictor: in words, and in the units in which the model sees it."""
        design, name = self.fit.design, piece.text
        logged = predictors.as_logarithm(design, piece)
        if per == "sd":
            sd = scenarios.standard_deviation(design, piece)
            size = f"{numeral(sd)}{self.unit(name)}"
            return f"increase of one standard deviation ({size}) in {name}", sd
        if not logged:
            return f"increase of {numeral(per or 1, 15)}{self.unit(name)} in {name}", per or 1
        # Multiplying x by k adds log k to its logarithm, whatever x was: log k / log B in base B.
        multiple = per or 2
        words = "doubling of {}" if multiple == 2 else "multiplication of {} by {}"
        return words.format(logged[0], numeral(multiple, 15)), math.log(multiple) / logged[1]

    def one_slope(self, piece: Node, per: Any, found: Estimate) -> Iterator[str]:
        """One constant slope, first as it was fitted and then in the reader's own terms."""
        words, step = self.step(piece, per)
        logged = predictors.as_logarithm(self.fit.design, piece)
        if logged or self.logged:
            fitted = f"each increase of 1{self.unit(piece.text)} in {piece.text}"
            yield f"{fitted} is associated with {self.change(found, 1)}"
        yield f"each {words} is associated with {self.outcome(found, step)}"
        if logged and self.logged:
            # y = a·x^k, so for a small change the percentages are in the ratio k.
            power, interval = self.numbers(found, self.logged[1] / logged[1])
            yield (
                f"the elasticity is {power}{self.evidence(interval)}: the median of "
                f"{self.logged[0]} is proportional to {logged[0]} raised to that power"
            )

    def levels(self, piece: Node) -> Iterator[str]:
        """The sentences that compare each level of a factor with the first."""
        design, name = self.fit.design, piece.text
        terms = predictors.terms_with(design, piece)
        depends = predictors.sources(design, itertools.chain(*terms.values()), outside=piece)
        if depends:
            yield (
                f"No single difference exists between the levels of {name}: it enters through "
                f"{joined(list(terms))}, so the differences can depend on {joined(depends)}."
            )
        places, rows = scenarios.typical_points(design, self.pieces, depends)
        at_levels = scenarios.at_each_level(design, rows, piece)
        first, baseline = next(at_levels)
        for level, columns in at_levels:
            move = f"going from {name} = {first} to {level}"
            for place, c in zip(places, (columns - baseline).T):
                found = estimate(self.fit, c, self.level)
                if math.isnan(found.value):
                    yield sentence(place, f"the data cannot determine the change in {move}")
                else:
                    yield sentence(place, f"{move} is associated with {self.outcome(found, 1)}")
        yield from self.others(piece)

    def height(self, found: Estimate) -> str:
        """The centre of the response at one point."""
        name, times = self.logged or (self.response, 1)
        centre, interval = self.numbers(found, times, ratio=bool(self.logged))
        kind = "median" if self.logged else "mean"
        return f"the {kind} of {name} is {centre}{self.unit(name)}{self.evidence(interval)}"

    def baseline(self) -> Iterator[str]:
        """The intercept, or the levels of the factor that stands in for it."""
        design = self.fit.design
        if self.fit.order[1]:
            yield "Differencing removes the overall level, so there is no intercept."
            return
        heights, outside = scenarios.origins(design)
        if not design.formula.intercept:
            yield "The model has no intercept."
        elif not heights:
            yield "The intercept only sets the overall height of the fitted values."
        for place, c in heights:
            found = estimate(self.fit, c, self.level)
            if math.isnan(found.value):
                yield sentence(place, f"the data cannot determine the mean of {self.response}")
            else:
                yield sentence(place, self.height(found))
        if heights and outside:
            yield f"That is an extrapolation: 0 is outside the range of {joined(outside)}."

    def scatter(self) -> Iterator[str]:
        """How far the points lie from the model, and what limits the sentences above."""
        fit, design = self.fit, self.fit.design
        s = f"{numeral(fit.sigma)}{self.unit(self.response)}"
        for name in design.formula.offsets:
            yield f"{name} enters with its coefficient fixed at 1."
        if isinstance(fit, ArimaFit):
            yield (
                f"The errors follow an ARIMA{fit.order} model. What is new in each period, and "
                f"cannot be foreseen from earlier ones, has a standard deviation of {s}. The "
                "intervals allow for these errors, and are approximations for long series."
            )
            yield from (note.replace("\n", " ") for note in fit.notes)
            return
        assert isinstance(fit, Fit)
        if dropped := [name for name, gone in zip(fit.names, fit.solution.aliased) if gone]:
            yield (
                f"Aliased with earlier columns, and so given no coefficient: {joined(dropped)}. "
                "Columns that always move together cannot be held fixed one at a time."
            )
        if not fit.sigma > 0:
            yield "The fit is exact, which leaves no scatter from which to make intervals."
            return
        weighted = design.weights is not None
        who = "An observation of weight 1 scatters" if weighted else "Observations scatter"
        yield f"{who} about the model's mean of {self.response} with a standard deviation of {s}."
        if fit.rank > design.formula.intercept:
            what = " − ".join([self.response, *design.formula.offsets])
            about = "its mean" if design.formula.intercept else "zero"
            yield (
                f"The model accounts for {percent(fit.summarise().r_squared)} of the "
                f"{'weighted ' * weighted}variation in {what} about {about} (R²)."
            )

    def predictions(self, newdata: Any) -> Iterator[str]:
        """The two intervals at each new row, which answer two different questions."""
        fit, (name, times) = self.fit, self.logged or (self.response, 1)

        def around(centre: float, se: float) -> Estimate:
            lower, upper = fit.bounds(centre, se, self.level)
            return Estimate(value=centre, se=se, lower=lower, upper=upper, p_value=math.nan)

        weights = scenarios.known_weights(fit.design, newdata)
        known = weights is not None or fit.design.weights is None
        expected = fit.expect(newdata, weights)
        places = scenarios.describe_rows(fit.design, newdata, len(expected.centre))
        horizons = fit.horizons(newdata, len(places)) if isinstance(fit, ArimaFit) else None
        outside = cautions(fit, newdata, len(places))
        for i, (place, centre) in enumerate(zip(places, expected.centre)):
            new = around(centre, expected.se_new[i])
            value, interval = self.numbers(new, times, ratio=bool(self.logged))
            if math.isnan(centre):
                yield sentence(place, "the model gives no prediction")
                continue
            if horizons is None:
                yield sentence(place, self.height(around(centre, expected.se_mean[i])))
            else:
                forecast = f"the forecast of {name} for {period_text(horizons[i])}"
                yield sentence(place, f"{forecast} is {value}{self.unit(name)}")
            if interval and known:
                weight = weight_text(None if weights is None else weights[i])
                yield (
                    f"One new observation{weight} there has a {100 * self.level:.10g}% prediction "
                    f"interval of {interval}{self.unit(name)}."
                )
            if outside[i]:
                yield outside[i]
        if not known:
            yield request_for_weights(fit.design)


def sentence(place: str, claim: str) -> str:
    return f"Where {place}, {claim}." if place else f"{claim[0].upper()}{claim[1:]}."
