"""The many things that students call each quantity."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from ..base import spelling
from ..reference.quantities import QUANTITIES, VECTORS

# A label is read as a set of ideas. The first pattern to claim a word has it.
IDEAS = {
    "rmse": r"rmse|root mse|root mean squared? errors?",
    "mse": r"mse|ms ?(res|resid|error)|mean squared? errors?|residuals? mean (sq|squares?)",
    "variance": r"(sigma|s) (hat )?(2|sq|squared?)|(residual|error) variance",
    "sxx": r"ss? ?xx",
    "sxy": r"ss? ?xy",
    "sst": r"ssto?|tss|ss? ?yy|ss ?(tot|total)|total (ss|sum (of )?(sq|squares))"
    r"|sum of squares total",
    "sse": r"sse|rss|ss ?(res|resid|residuals?|err|error)|(residuals?|error) (ss|sum (of )?(sq"
    r"|squares))|sum of (the )?(squares|squared) (residuals?|errors?)|deviance",
    "ssr": r"ssr|ssm|ss ?(reg|regression|model)|sum of squares regression"
    r"|(regression|model|explained) (ss|sum (of )?(sq|squares))",
    "squares": r"ess|ss|sums? (of )?(sq|squares)",
    "sigma": r"(residual|resid|res|regression) (standard|std) (error|err|deviation|dev)|rse|ser"
    r"|(standard|std) error of (the )?(estimate|regression|residuals)|sigma|s e$",
    "rstandard": r"rstandard|standardi[sz]ed residuals?",
    "rstudent": r"rstudent|studenti[sz]ed residuals?",
    "r_squared": r"r ?(2|sq|squared?)|coefficient of determination",
    "correlation": r"(pearson )?(correlation|corr?)( ?coef| coefficient)?|pearson( r)?|r ?value",
    "adj": r"adj|adjusted",
    "se": r"se|ses|bse|(standard|std|st) ?(errors?|errs?|dev|deviation)|sd|std|errors?|err",
    "p": r"p ?(val|vals|value|values)?|pr t|p t|pv|prob",
    "t": r"t ?(val|vals|value|values|stat|stats|statistic|statistics|score|obs|ratio)?"
    r"( test)?|test statistic",
    "f": r"f ?(test )?(stat|statistic|value|test)?",
    "pi": r"pi|pred(iction)? int|obs ci",
    "ci": r"ci|conf ?int|conf|confidence",
    "intercept": r"(y )?intercept|int(?! \d)|icpt|const|constant"
    r"|(b|beta|theta|w) ?(hat )?0|alpha hat",
    "slope": r"slope|gradient|(b|beta|theta|w) ?(hat )?1",
    "coefficient": r"coef+s?|coefficients?|betas?|params|parameters",
    "lower": r"lower|low|lo|lwr|lb|ll|lcl|left|l",
    "upper": r"upper|high|hi|upr|up|ub|ul|ucl|right|u",
    "prediction": r"prediction|predictions|pred|preds|predict|obs|individual",
    "predicted": r"predicted|forecast|y ?(hat )?(new|0|star)|y ?hat",
    "mean": r"mean|average|mu",
    "fitted": r"fitted",
    "fit": r"fit",
    "residuals": r"residuals?|resids?",
    "df": r"df|dof|degrees of freedom",
    "n": r"n|nobs|sample size",
    "log_likelihood": r"log ?lik|log ?likelihood|llf",
    "aic": "aic",
    "bic": "bic",
    "leverage": r"leverages?|hat ?values",
    "cooks_distance": r"cook ?s( d| distances?)?",
    "interval": r"intervals?|bounds?|limits?|band|range",
    "": r"the|of|for|is|are|my|our|an|its|and|at|on|to|from|hat|est|estimated?|estimates"
    r"|values?|val|results?|res|answers?|out|final|line|regression|model|ols"
    r"|(two|2) (sided|tailed)|x|y|new|response|multiple|observation|point"
    r"|calculated|computed|least squares|sample|was|equals"
    r"|9\d|np|float|64|array|a",
}
PATTERNS = {idea: re.compile(rf"\b({pattern})\b") for idea, pattern in IDEAS.items()}
GREEK = str.maketrans({"β": " beta ", "σ": " sigma ", "α": " alpha ", "θ": " theta ", "^": ""})
LETTERS = {"m": ["slope"], "c": ["intercept"], "alpha": ["intercept"], "s": ["sigma"]}
LETTERS |= {letter: ["intercept", "slope", "coefficients"] for letter in ("a", "b")}
LETTERS |= {name: ["slope", "coefficients"] for name in ("beta", "theta", "w", "weight", "weights")}
LETTERS |= {"bias": ["intercept"], "r": ["correlation"], "e": ["residuals"]}
# Textbooks disagree: SSR may be the residual sum, SSE the explained one, and RMSE may mean s.
OTHER_USES = {"ssr": "sse", "sse": "ssr", "rmse": "sigma"}
OF_INTERVALS = {"lower", "upper", "interval", "ci", "pi"}
OF_NEW_POINTS = {"prediction", "predicted", "mean", "fit"}

CLEAR, IMPLIED, GUESS = range(3)
Reading = tuple[list[str], int]  # quantities, and one of those degrees of doubt


@dataclass(frozen=True)
class Meaning:
    quantities: tuple[str, ...]  # "…_lower" and "…_upper" together for an interval
    doubt: int
    stray_words: int = 0


def words_of(label: str) -> list[str]:
    """
    >>> words_of("seBeta_1"), words_of("σ²")
    (['se', 'beta', '1'], ['sigma', '2'])
    """
    text = unicodedata.normalize("NFKD", label[-120:]).replace("\u0302", " hat ").translate(GREEK)
    return spelling.words(re.sub(r"(?i)s\.e\.", "se ", text).replace("'s ", " "))


@lru_cache(maxsize=10_000)
def meaning(label: str) -> Meaning:
    """What a key, variable or printed label may stand for.

    >>> [meaning(label).quantities for label in ("b0", "SE(β₁)", "R^2", "p.value")]
    [('intercept',), ('slope_se',), ('r_squared',), ('slope_p', 'p_values', 'f_p_value')]
    """
    words = words_of(label)
    if "_".join(words) in QUANTITIES:
        return Meaning(("_".join(words),), CLEAR)
    if letter := LETTERS.get("".join(word for word in words if word != "hat")):
        return Meaning(tuple(letter), GUESS)
    text, ideas = re.sub(r"\b(se|s|t|p)(b|beta) ([01])", r"\1 b \3", " ".join(words)), set()
    text = re.sub(r"^s (?=b [01])", "se ", text)
    text = re.sub(r"\b([tf])(star|calc|cal)\b", r"\1 \2", text)
    for idea, pattern in PATTERNS.items():
        text, count = pattern.subn("", text)
        if count and idea:
            ideas.add(idea)
    quantities, doubt = quantities_with(ideas)
    return Meaning(tuple(quantities), doubt, len(text.split()))


def quantities_with(ideas: set[str]) -> Reading:
    """The quantities that have these ideas in their names, and how sure that is."""
    subjects = subjects_in(ideas)
    aspects = [f"_{aspect}" for aspect in ("se", "t", "p") if aspect in ideas]
    if "variance" in ideas:
        return ([] if subjects else ["mse"]), IMPLIED
    if "squares" in ideas:
        return ["ssr", "sse", "sst", "anova_sum_sq"], GUESS
    if len(subjects) > 1 or aspects == ["_se", "_t"]:  # "the p-value of t" is still one thing
        return [], GUESS
    subject = subjects[0] if subjects else None
    if ideas & OF_INTERVALS and not aspects:
        return limits_with(ideas, subject)
    if "f" in ideas:
        return ["f_p_value" if "p" in ideas else "f_statistic"], CLEAR
    if aspects:
        return inference_with(ideas, subject, aspects[-1])
    return estimates_with(ideas, subject)


def subjects_in(ideas: set[str]) -> list[str]:
    """Which coefficients a label is about. "Slope coefficient" is about the slope."""
    named: list[str] = [name for name in ("slope", "intercept") if name in ideas]
    return ["coefficient"] if not named and "coefficient" in ideas else named


def names_for(subject: str, aspect: str) -> list[str]:
    if subject == "coefficient":
        return [VECTORS[aspect], "slope" + aspect]
    return [subject + aspect]


def limits_with(ideas: set[str], subject: str | None) -> Reading:
    """One end of an interval, or both."""
    ends = [f"_{end}" for end in ("lower", "upper") if end in ideas] or ["_lower", "_upper"]
    if subject := subject or interval_at_new_point(ideas):
        subjects, doubt = [subject], CLEAR
    elif ideas & OF_NEW_POINTS:
        subjects, doubt = ["mean", "prediction"], IMPLIED
    else:
        subjects, doubt = ["mean", "prediction", "coefficient"], IMPLIED
    return [name for each in subjects for end in ends for name in names_for(each, end)], doubt


def interval_at_new_point(ideas: set[str]) -> str | None:
    """Which of the two it is. A "confidence interval for the prediction" could be either."""
    if "mean" in ideas:
        return "mean"
    if "pi" in ideas or ("prediction" in ideas and "ci" not in ideas):
        return "prediction"
    return None


def inference_with(ideas: set[str], subject: str | None, aspect: str) -> Reading:
    """A standard error, a t statistic or a p-value."""
    if subject:
        return names_for(subject, aspect), CLEAR
    if ideas & OF_NEW_POINTS:
        is_se_fit = aspect == "_se" and "prediction" not in ideas
        return (["se_fit"] if is_se_fit else []), CLEAR
    if "residuals" in ideas:
        return ["sigma"], CLEAR
    if aspect == "_p":
        return ["slope_p", "p_values", "f_p_value"], IMPLIED
    return ["slope" + aspect, VECTORS[aspect]], IMPLIED


def estimates_with(ideas: set[str], subject: str | None) -> Reading:
    """What is left: coefficients, predictions and measures of the fit."""
    if "r_squared" in ideas:
        return ["adj_r_squared" if "adj" in ideas else "r_squared"], CLEAR
    if subject:
        return names_for(subject, ""), CLEAR
    if "df" in ideas:
        return ["df_residual"], CLEAR
    if ideas & {"prediction", "predicted"}:
        return ["predicted", "fitted", "prediction_lower", "prediction_upper"], IMPLIED
    if plain := [name for name in QUANTITIES if name in ideas]:
        return plain[-1:], CLEAR
    return (["predicted"] if "fit" in ideas else []), GUESS
