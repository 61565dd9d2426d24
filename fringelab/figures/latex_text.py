"""Text for pdflatex, which knows few characters beyond the Latin alphabets."""

# ruff: noqa: RUF001  # the characters that look like others are meant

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
    "√": "surd", "∞": "infty", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "≡": "equiv",
    "∼": "sim", "∝": "propto", "≪": "ll", "≫": "gg", "⋅": "cdot", "∗": "ast", "∓": "mp", "∈": "in",
    "∉": "notin", "⊂": "subset", "⊆": "subseteq", "∪": "cup", "∩": "cap", "∅": "emptyset",
    "∀": "forall", "∃": "exists", "∧": "wedge", "∨": "vee", "∑": "sum", "∏": "prod", "∫": "int",
    "∇": "nabla", "∂": "partial", "∆": "Delta", "µ": "mu", "ℓ": "ell", "⌊": "lfloor",
    "⌋": "rfloor", "⌈": "lceil", "⌉": "rceil", "∥": "parallel", "↔": "leftrightarrow",
    "⇒": "Rightarrow", "✓": "surd", "✗": "times", "ε": "varepsilon", "ϵ": "epsilon", "λ": "lambda",
    "Λ": "Lambda", "ς": "varsigma", "φ": "varphi", "ϕ": "phi",
}  # fmt: skip
# Greek letters that have no command, since they look like Latin ones.
_LIKE_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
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
    if char in _SYMBOLS:
        return f"$\\{_SYMBOLS[char]}$"
    name = unicodedata.name(char, "")
    if name in ("MINUS SIGN", "PRIME"):
        return "$-$" if name == "MINUS SIGN" else "$'$"
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name):
        letter = greek[2].lower() if greek[1] == "SMALL" else greek[2]
        if "\u0391" <= char <= "\u03c9":
            return _LIKE_LATIN.get(char, f"$\\{letter[0]}{letter[1:].lower()}$")
    if script := _SCRIPTS.get(unicodedata.decomposition(char).partition(" ")[0]):
        return f"{script}{{{escape(unicodedata.normalize('NFKC', char))}}}"
    return " " if char.isspace() else char
