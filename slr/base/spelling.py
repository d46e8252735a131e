"""When two names are the same, when one is a slip for the other, and text for a narrow console."""

import re
import sys
import unicodedata
from difflib import SequenceMatcher

SYMBOLS = {"\u0304": "bar", "\u0302": "hat", "Σ": "Sum ", "√": "sqrt ", "−": "-", "′": "'"}
SYMBOLS |= {"∞": "inf", "×": "*", "±": "+/-", "²": "^2", "⁻": "^-", "–": "-", "…": "...", "·": "*"}


def words(name: str) -> list[str]:
    """
    >>> words("adjRSquared"), words("SE of beta_1"), words("R²")
    (['adj', 'r', 'squared'], ['se', 'of', 'beta', '1'], ['r', '2'])
    """
    text = unicodedata.normalize("NFKD", name)
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    return re.findall(r"[^\W\d_]+|\d+", text.casefold())


def squeezed(name: str) -> str:
    """A name without its letter case, accents and punctuation."""
    return "".join(words(name))


def is_slip_for(typed: str, right: str) -> bool:
    """Whether a name is another but for how it is written, and a slip or two of the fingers.

    A further word, another start or another number makes another name: residual_se, dbplyr, hc4.

    >>> [is_slip_for(name, "numpy") for name in ("nunpy", "nmupy", "Numpy", "sumpy", "numpy2")]
    [True, True, True, False, False]
    """
    a, b = squeezed(typed), squeezed(right)
    if a == b:
        return True
    has_same_start = a[:2] == b[:2] or (a[:1] == b[:1] and sorted(a) == sorted(b))
    has_same_digits = re.findall(r"\d", a) == re.findall(r"\d", b)
    if not (has_same_start and has_same_digits) or len(words(typed)) > len(words(right)):
        return False
    shared = sum(block.size for block in SequenceMatcher(None, a, b).get_matching_blocks())
    return max(len(a), len(b)) - shared <= min(len(b) // 5, 2)  # none in a short name: aicc, aic


def for_stdout(text: str) -> str:
    """The text, with any symbol that standard output cannot take spelled out: ȳ as ybar."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"

    def spelled(symbol: str) -> str:
        if symbol.encode(encoding, "ignore"):
            return symbol
        if symbol in SYMBOLS:
            return SYMBOLS[symbol]
        if (parts := unicodedata.normalize("NFKD", symbol)) != symbol:
            return "".join(map(spelled, parts))
        name = unicodedata.name(symbol, "").lower()
        return name.split()[-1] if name.startswith("greek") else ascii(symbol)[1:-1]

    return re.sub(r"[^\x00-\x7f]", lambda match: spelled(match[0]), text)
