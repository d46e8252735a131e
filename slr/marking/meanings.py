"""The many things that students call each quantity."""

import re
import unicodedata
from collections.abc import Sequence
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

CLEAR, IMPLIED, GUESS = range(3)
Reading = tuple[str, Sequence[str], int]  # ideas, the quantities that they mean, and the doubt


def of_coefficients(ideas: str, *aspects: str) -> list[Reading]:
    """The readings of a label that also says which coefficient it is about."""
    of_all = [name for aspect in aspects for name in (VECTORS[aspect], "slope" + aspect)]
    return [
        (f"slope {ideas}", ["slope" + aspect for aspect in aspects], CLEAR),
        (f"intercept {ideas}", ["intercept" + aspect for aspect in aspects], CLEAR),
        (f"coefficient {ideas}", of_all, CLEAR),
    ]


INTERVAL, NEW_POINT = "lower|upper|interval|ci|pi", "prediction|predicted|mean|fit"
FOR_MEAN, FOR_NEW = ["mean_lower", "mean_upper"], ["prediction_lower", "prediction_upper"]
FOR_COEFFICIENTS = ["coefficient_lower", "slope_lower", "coefficient_upper", "slope_upper"]
# A label takes the first reading whose ideas it has. One of "a|b" is enough.
READINGS: list[Reading] = [
    ("variance slope|intercept|coefficient", [], IMPLIED),
    ("variance", ["mse"], IMPLIED),
    ("squares", ["ssr", "sse", "sst", "anova_sum_sq"], GUESS),
    ("slope intercept", [], GUESS),
    ("f p", ["f_p_value"], CLEAR),
    *of_coefficients("p", "_p"),  # "the p-value of t" is still one thing
    ("se t", [], GUESS),
    ("f se|t", ["f_statistic"], CLEAR),
    *of_coefficients("t", "_t"),
    *of_coefficients("se", "_se"),
    (f"p|t residuals|{NEW_POINT}", [], CLEAR),
    ("se prediction", [], CLEAR),
    (f"se {NEW_POINT}", ["se_fit"], CLEAR),
    ("se residuals", ["sigma"], CLEAR),
    ("p", ["slope_p", "p_values", "f_p_value"], IMPLIED),
    ("t", ["slope_t", "t_values"], IMPLIED),
    ("se", ["slope_se", "std_errors"], IMPLIED),
    *of_coefficients(INTERVAL, "_lower", "_upper"),
    (f"mean {INTERVAL}", FOR_MEAN, CLEAR),
    ("pi", FOR_NEW, CLEAR),
    ("prediction ci", FOR_MEAN + FOR_NEW, IMPLIED),  # a "confidence interval for the prediction"
    (f"prediction {INTERVAL}", FOR_NEW, CLEAR),
    (f"{NEW_POINT} {INTERVAL}", FOR_MEAN + FOR_NEW, IMPLIED),
    (INTERVAL, FOR_MEAN + FOR_NEW + FOR_COEFFICIENTS, IMPLIED),
    ("f", ["f_statistic"], CLEAR),
    ("adj r_squared", ["adj_r_squared"], CLEAR),
    ("r_squared", ["r_squared"], CLEAR),
    *of_coefficients("", ""),
    ("df", ["df_residual"], CLEAR),
    ("prediction|predicted", ["predicted", "fitted", *FOR_NEW], IMPLIED),
    *((name, [name], CLEAR) for name in reversed(QUANTITIES) if name in IDEAS),
    ("fit", ["predicted"], GUESS),
]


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


def quantities_with(ideas: set[str]) -> tuple[Sequence[str], int]:
    """The quantities that have these ideas in their names, and how sure that is."""
    ends = {"lower", "upper"}
    other_end = tuple(ends - ideas) if ends & ideas else ()
    for needs, names, doubt in READINGS:
        if all(ideas.intersection(need.split("|")) for need in needs.split()):
            return [name for name in names if not name.endswith(other_end)], doubt
    return [], GUESS
