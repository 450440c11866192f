"""Parses a formula. It only looks commands up in tables: there are no macros, and nothing runs.

A formula with no backslash is read as release 0.1.0 read it: its spaces and braces show as typed,
and two letters or more make an upright word. With a backslash it is LaTeX: spaces are placed by
rule, braces group, and two letters, as in dx, are a product.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

from nnsim.ui.plotting.typeset import vocabulary
from nnsim.ui.plotting.typeset.nodes import (
    Accented,
    Delimiter,
    MathArray,
    MathClass,
    MathFraction,
    MathGroup,
    MathSpace,
    MathText,
    Node,
    Radical,
    Scripted,
)

MAX_LENGTH, MAX_DEPTH = 1000, 20

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_LETTERS = re.compile(r"[A-Za-z]+")
_ENDS = ("", "}", "&", r"\\", r"\right", r"\end")
_SHORT_WORDS = ("ln", "if", "or", "OR")
_NOTHING = MathGroup(())


class FormulaError(Exception):
    """The formula cannot be typeset at all. The message completes "The formula …"."""


@dataclass(frozen=True)
class ParsedFormula:
    root: MathGroup
    unknown: tuple[str, ...]
    """The commands that were not understood, which it shows as they were typed."""


@lru_cache(maxsize=512)
def parse_formula(source: str) -> ParsedFormula:
    if len(source) > MAX_LENGTH:
        raise FormulaError(f"is longer than {MAX_LENGTH:,} characters")
    parser = _FormulaParser(source)
    return ParsedFormula(parser.whole(), tuple(parser.unknown))


class _FormulaParser:
    """Recursive descent: each method reads one construct and leaves `_at` just after it."""

    def __init__(self, source: str) -> None:
        self._source, self._at, self._depth = source, 0, 0
        self._is_latex, self._in_script = "\\" in source, False
        self._alphabet = ""
        self.unknown: list[str] = []

    def whole(self) -> MathGroup:
        if not self._is_latex:
            return self._sequence(("",))
        rows = self._rows()
        if extra := self._peek():
            opening = {"}": "{", r"\right": r"\left", r"\end": r"\begin"}[extra]
            raise FormulaError(f"has a {extra} without its {opening}")
        if len(rows) == len(rows[0]) == 1:
            return rows[0][0]
        return MathGroup((MathArray(rows, "rl" if len(rows[0]) > 1 else "l", 0),))

    def _peek(self) -> str:
        found = _TOKEN.match(self._source, self._at)
        return found[0] if found else ""

    def _take(self) -> str:
        token = self._peek()
        self._at += len(token)
        return token

    def _skip_spaces(self) -> None:
        while self._peek().isspace():
            self._at += 1

    def _accept(self, *tokens: str) -> str:
        """Takes one of these if it comes next, perhaps after spaces."""
        start = self._at
        self._skip_spaces()
        if self._peek() in tokens:
            return self._take()
        self._at = start
        return ""

    def _close(self, opening: str, closing: str) -> None:
        if not self._accept(closing):
            raise FormulaError(f"has a {opening} without its {closing}")

    def _rows(self) -> tuple[tuple[MathGroup, ...], ...]:
        rows = [[self._sequence()]]
        while separator := self._accept("&", r"\\"):
            if separator != "&":
                rows.append([])
            rows[-1].append(self._sequence())
        if len(rows) > 1 and rows[-1] == [_NOTHING]:
            rows.pop()
        return tuple(map(tuple, rows))

    def _sequence(self, ends: tuple[str, ...] = _ENDS) -> MathGroup:
        items: list[Node] = []
        while (token := self._peek()) not in ends:
            if not token.isspace():
                base = _NOTHING if token in ("_", "^") else self._atom(whole_word=True)
                items.append(self._with_scripts(base))
            elif self._take() and not self._is_latex:
                items.append(MathSpace(0.25))
        return MathGroup(tuple(items))

    def _with_scripts(self, base: Node) -> Node:
        stacked = True if isinstance(base, Accented) and "brace" in base.accent else None
        if placing := self._accept(r"\limits", r"\nolimits"):
            stacked = placing == r"\limits"
        scripts: dict[str, Node] = {}
        outside, self._in_script = self._in_script, True
        while mark := self._accept("_", "^"):
            if mark in scripts:
                raise FormulaError(f"has {mark} twice in a row, and needs braces there")
            scripts[mark] = self._argument(mark)
        self._in_script = outside
        prime = vocabulary.SYMBOLS["prime"]
        if scripts.get("^") in (prime, MathGroup((prime,))):  # its glyph is raised already
            base = MathGroup((base, scripts.pop("^")))
        return Scripted(base, scripts.get("_"), scripts.get("^"), stacked) if scripts else base

    def _argument(self, of: str) -> Node:
        """A group in braces, or else one character or command."""
        self._skip_spaces()
        if self._peek() in (*_ENDS, "_", "^"):
            raise FormulaError(f"lacks something after {of}")
        return self._atom(whole_word=False)

    def _atom(self, whole_word: bool) -> Node:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise FormulaError(f"is nested more than {MAX_DEPTH} deep")
        node: Node
        letters = _LETTERS.match(self._source, self._at) if whole_word else None
        if letters and self._is_word(letters[0]):
            self._at = letters.end()
            node = self._styled(MathText(letters[0], "word" if self._is_latex else "ordinary"))
        elif (token := self._take()) == "{" and (self._is_latex or not whole_word):
            node = self._sequence(_ENDS if self._is_latex else ("", "}"))
            self._close("{", "}")
        elif token.startswith("\\"):
            node = self._command(token)
        else:
            node = self._character(token)
        self._depth -= 1
        return node

    def _is_word(self, letters: str) -> bool:
        if self._alphabet:
            return self._alphabet == "upright" and len(letters) > 2
        if self._in_script:
            return len(letters) > 2
        return len(letters) > 1 + self._is_latex or letters in _SHORT_WORDS

    def _character(self, typed: str) -> Node:
        if typed == "~" and self._is_latex:
            return MathSpace(0.25)
        text = vocabulary.ON_A_KEYBOARD.get(typed, typed)
        kind = vocabulary.CLASS_OF.get(text, "ordinary")
        if not self._is_latex and typed not in "+-=<>([":
            kind = "ordinary"  # the spaces that were typed are all that it gets
        return self._styled(MathText(text, kind, italic=text.isalpha() and text != "Σ"))

    def _styled(self, node: MathText, alphabet: str = "") -> MathText:
        alphabet = alphabet or self._alphabet
        if alphabet in ("", "upright", "italic"):
            return replace(node, italic=alphabet == "italic") if alphabet else node
        if alphabet == "heavy":
            alphabet = "bold italic" if node.italic else "bold"
        text = "".join(vocabulary.in_alphabet(letter, alphabet) for letter in node.text)
        return replace(node, text=text, italic=False)

    def _command(self, command: str) -> Node:
        name = command[1:]
        if name == "arg" and (extreme := self._accept(r"\min", r"\max")):
            name += extreme[1:]  # so that the limit is centered under both words
        if name in vocabulary.SYMBOLS:
            return self._styled(vocabulary.SYMBOLS[name])
        if name in vocabulary.SPACES:
            return MathSpace(vocabulary.SPACES[name])
        if name in vocabulary.WITHOUT_EFFECT:
            return MathSpace(0)
        if name in vocabulary.ACCENTS:
            return Accented(vocabulary.ACCENTS[name], self._argument(command))
        if name in vocabulary.ALPHABETS:
            outside, self._alphabet = self._alphabet, vocabulary.ALPHABETS[name]
            node, self._alphabet = self._argument(command), outside
            return node
        if name in vocabulary.TEXTS:
            text = re.sub(r"\\([%$&#_{} ])", r"\1", self._verbatim(command))
            self.unknown += re.findall(r"\\[A-Za-z]+", text)
            return self._styled(MathText(re.sub(r"\s+", " ", text)), vocabulary.TEXTS[name])
        if height := vocabulary.DELIMITER_HEIGHTS.get(name.rstrip("lrm")):
            text = self._delimiter(command)
            return Delimiter(text, vocabulary.CLASS_OF.get(text, "ordinary"), height)
        return self._construct(command)

    def _construct(self, command: str) -> Node:
        match command[1:]:
            case "frac" | "dfrac" | "tfrac":
                full_size = {"d": True, "t": False}.get(command[1])
                parts = self._argument(command), self._argument(command)
                return MathFraction(*parts, full_size=full_size)
            case "binom":
                parts = self._argument(command), self._argument(command)
                return _fenced("(", MathFraction(*parts, ruled=False), ")")
            case "sqrt":
                index = None
                if self._accept("["):
                    index = self._sequence((*_ENDS, "]"))
                    self._close("[", "]")
                return Radical(self._argument(command), index)
            case "left":
                left, body = self._delimiter(command), self._sequence()
                self._close(command, r"\right")
                return _fenced(left, body, self._delimiter(r"\right"))
            case "middle":
                return Delimiter(self._delimiter(command), "relation")
            case "operatorname":
                limits = bool(self._accept("*"))
                name = re.sub(r"\\[,; ]", " ", self._verbatim(command))
                return MathText(name, "word", takes_limits=limits)
            case "overset" | "stackrel" | "underset":
                script, base = self._argument(command), self._argument(command)
                below = command == r"\underset"
                return Scripted(base, script if below else None, None if below else script, True)
            case "not":
                sign = self._argument(command)
                if isinstance(sign, MathText):
                    struck = unicodedata.normalize("NFC", sign.text + "\u0338")
                    if len(struck) == 1:
                        return replace(sign, text=struck)
                raise FormulaError(r"has a \not before something other than a sign such as =")
            case "begin":
                return self._environment()
        self.unknown.append(command)
        while self._peek() == "{":
            command += "{" + self._verbatim(command) + "}"
        return MathText(command, "word")

    def _environment(self) -> Node:
        name = self._verbatim(r"\begin")
        if name.rstrip("*") not in vocabulary.ENVIRONMENTS:
            raise FormulaError(f"begins “{name[:20]}”, which is not understood")
        left, right, alignment, gap = vocabulary.ENVIRONMENTS[name.rstrip("*")]
        if name == "array":
            alignment = re.sub("[^lcr]", "", self._verbatim("array")) or alignment
        rows = self._rows()
        if not self._accept(r"\end") or self._verbatim(r"\end") != name:
            raise FormulaError(rf"has a \begin{{{name}}} without its \end{{{name}}}")
        return _fenced(left, MathArray(rows, alignment, gap), right)

    def _delimiter(self, of: str) -> str:
        self._skip_spaces()
        token = self._take()
        symbol = vocabulary.SYMBOLS.get(token[1:])
        text = symbol.text if symbol else {"<": "⟨", ">": "⟩"}.get(token, token)
        if len(text) != 1 or text not in vocabulary.DELIMITERS + ".":
            raise FormulaError(f"lacks a bracket after {of}")
        return text.strip(".")

    def _verbatim(self, of: str) -> str:
        """What stands between the next braces, unparsed."""
        if not self._accept("{"):
            raise FormulaError(f"lacks braces after {of}")
        start, depth = self._at, 1
        while depth:
            if not (token := self._take()):
                raise FormulaError("has a { without its }")
            depth += (token == "{") - (token == "}")
        return self._source[start : self._at - 1]


def _fenced(left: str, body: Node, right: str) -> MathGroup:
    def bracket(text: str, kind: MathClass) -> tuple[Node, ...]:
        return (Delimiter(text, kind),) if text else ()

    inside = body.items if isinstance(body, MathGroup) else (body,)
    return MathGroup((*bracket(left, "opening"), *inside, *bracket(right, "closing")))
