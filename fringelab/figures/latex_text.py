"""Text for pdflatex, which knows few characters beyond the Latin alphabets."""

import re
import unicodedata

_TEXT = (
    {char: "\\" + char for char in "&%$#_{}"}
    | {char: "{" + char + "}" for char in "[]*-`'"}  # not options of \\, nor ligatures
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
# Only what LaTeX has with no package.
_SYMBOLS = {
    "SQUARE ROOT": "surd", "INFINITY": "infty", "LESS-THAN OR EQUAL TO": "leq",
    "GREATER-THAN OR EQUAL TO": "geq", "NOT EQUAL TO": "neq", "ALMOST EQUAL TO": "approx",
    "IDENTICAL TO": "equiv", "TILDE OPERATOR": "sim", "PROPORTIONAL TO": "propto",
    "MUCH LESS-THAN": "ll", "MUCH GREATER-THAN": "gg", "DOT OPERATOR": "cdot",
    "ASTERISK OPERATOR": "ast", "MINUS-OR-PLUS SIGN": "mp", "ELEMENT OF": "in",
    "NOT AN ELEMENT OF": "notin", "SUBSET OF": "subset", "SUBSET OF OR EQUAL TO": "subseteq",
    "UNION": "cup", "INTERSECTION": "cap", "EMPTY SET": "emptyset", "FOR ALL": "forall",
    "THERE EXISTS": "exists", "LOGICAL AND": "wedge", "LOGICAL OR": "vee",
    "N-ARY SUMMATION": "sum", "N-ARY PRODUCT": "prod", "INTEGRAL": "int", "NABLA": "nabla",
    "PARTIAL DIFFERENTIAL": "partial", "INCREMENT": "Delta", "MICRO SIGN": "mu",
    "SCRIPT SMALL L": "ell", "LEFT FLOOR": "lfloor", "RIGHT FLOOR": "rfloor",
    "LEFT CEILING": "lceil", "RIGHT CEILING": "rceil", "PARALLEL TO": "parallel",
    "LEFT RIGHT ARROW": "leftrightarrow", "RIGHTWARDS DOUBLE ARROW": "Rightarrow",
    "CHECK MARK": "surd", "BALLOT X": "times", "GREEK SMALL LETTER EPSILON": "varepsilon",
    "GREEK LUNATE EPSILON SYMBOL": "epsilon", "GREEK SMALL LETTER LAMDA": "lambda",
    "GREEK CAPITAL LETTER LAMDA": "Lambda", "GREEK SMALL LETTER FINAL SIGMA": "varsigma",
    "GREEK SMALL LETTER PHI": "varphi", "GREEK PHI SYMBOL": "phi",
}  # fmt: skip
_LIKE_LATIN = {
    "ALPHA": "A", "BETA": "B", "EPSILON": "E", "ZETA": "Z", "ETA": "H", "IOTA": "I", "KAPPA": "K",
    "MU": "M", "NU": "N", "OMICRON": "O", "RHO": "P", "TAU": "T", "CHI": "X", "omicron": "o",
}  # fmt: skip
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}


def escape(text: str) -> str:
    """LaTeX that prints the text. Other scripts are left for XeLaTeX or LuaLaTeX."""
    escaped = "".join(map(_character, unicodedata.normalize("NFC", text)))
    return re.sub(r"(?<=\w)\{([-*'])\}(?![{])", r"\1", escaped)


def number(text: str) -> str:
    """A number as Python prints it, with a true minus sign and power of ten."""
    text = re.sub(r"([^ -~]) ?", lambda sign: _character(sign[1]), text)  # such as ≥
    text = re.sub(r"(?<!e)-", "$-$", text)
    text = re.sub(r"(?<=[\d.])e\+?(-?)0*(\d+)", r"$\\times10^{\1\2}$", text)
    return re.sub(r"\binf\b", r"$\\infty$", text)


def _character(char: str) -> str:
    if char.isascii():
        return _TEXT.get(char, char if char.isprintable() else " ")
    name = unicodedata.name(char, "")
    if name in _SYMBOLS:
        return f"$\\{_SYMBOLS[name]}$"
    if name in ("MINUS SIGN", "PRIME"):
        return "$-$" if name == "MINUS SIGN" else "$'$"
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name):
        letter = greek[2].lower() if greek[1] == "SMALL" else greek[2]
        if "\u0391" <= char <= "\u03c9":
            return _LIKE_LATIN.get(letter, f"$\\{letter[0]}{letter[1:].lower()}$")
    if script := _SCRIPTS.get(unicodedata.decomposition(char).partition(" ")[0]):
        return f"{script}{{{escape(unicodedata.normalize('NFKC', char))}}}"
    return " " if char.isspace() else char
