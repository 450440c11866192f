"""A worksheet as plain text, Markdown or LaTeX."""

import re
from collections.abc import Iterable, Iterator

from nnsim.teaching.worked.notation import Explanation, FormattedEquation, Token
from nnsim.teaching.worked.scene import Scene
from nnsim.teaching.worked.worksheet import GivenTable, Worksheet

_SUBSCRIPTS = dict(zip("0123456789ijkn,", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙ,", strict=True))
_SUPERSCRIPTS = dict(zip("0123456789()t-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾ᵗ⁻", strict=True))
_TEX = {
    "δ": r"\delta ", "η": r"\eta ", "θ": r"\theta ", "φ": r"\varphi ", "λ": r"\lambda ",
    "ε": r"\varepsilon ", "σ": r"\sigma ", "π": r"\pi ", "Σ": r"\sum", "∂": r"\partial ",
    "β": r"\beta ", "Φ": r"\Phi ",
    "·": r"\cdot ", "×": r"\times ", "≈": r"\approx ", "≤": r"\le ", "±": r"\pm ", "→": r"\to ",
    "−": "-", "–": "-", "′": "'", "½": r"\frac{1}{2}", "√": r"\surd ", "…": r"\ldots ",
}  # fmt: skip
_TEX_TEXT = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "[": "{[}", "]": "{]}", "*": "{*}"},
    **{mark: f"${mark}$" for mark in "<>|"},
    **{mark: f"${command}$" for mark, command in _TEX.items()},
}
_DIAGRAM_ROWS = 4


def chain(written: FormattedEquation) -> list[tuple[str, list[Token]]]:
    """What follows an equation's name: each form, after the sign that leads to it."""
    forms = [("=", written.general), ("=", written.numbers), (written.sign, [written.result])]
    return [(sign, tokens) for sign, tokens in forms if tokens]


def plain(tokens: Iterable[Token]) -> str:
    def script(text: str, small: dict[str, str], mark: str) -> str:
        if set(text) <= set(small):
            return "".join(map(small.__getitem__, text))
        return f"{mark}({text})" if " " in text else mark + text

    return "".join(
        t.text + script(t.sub, _SUBSCRIPTS, "_") + script(t.sup, _SUPERSCRIPTS, "^") for t in tokens
    )


def as_text(sheet: Worksheet) -> str:
    """The solution alone, for a terminal."""
    lines = [*sheet.setting]
    for section in sheet.solution:
        lines += ["", section.title.upper().replace("Δ", "δ")]
        for step, new_words in with_new_words(section.steps):
            lines += [f"  {step.title}" + (f". {step.words}" if new_words else "")]
            for written in (each.written(sheet.decimals) for each in step.equations):
                forms = " ".join(f"{sign} {plain(tokens)}" for sign, tokens in chain(written))
                lines.append(f"    {plain(written.name)} {forms}")
            if step.check:
                lines.append(f"    {step.check.sentence(sheet.decimals)}")
    return "\n".join(lines)


def with_new_words(steps: list[Explanation]) -> Iterator[tuple[Explanation, bool]]:
    """Each step, and whether its words differ from the step before's, and so need printing."""
    for index, step in enumerate(steps):
        yield step, index == 0 or step.words != steps[index - 1].words


def as_markdown(sheet: Worksheet) -> str:
    blocks = [
        f"# {sheet.title}",
        "## Exercise",
        _markdown(" ".join(sheet.setting)),
        _mermaid(sheet.scene),
    ]
    for table in sheet.tables:
        rows = [" | ".join(map(_markdown, row)) for row in table.rows]
        rows.insert(1, " | ".join(["--:"] * len(table.rows[0])))
        blocks += [f"**{table.title}**", "\n".join(f"| {row} |" for row in rows)]
    for number, section in enumerate(sheet.questions, start=1):
        blanks = [f"- ${_math(name)}$ = \\_\\_\\_\\_\\_\\_\\_\\_" for name in section.blanks]
        blocks += [f"### {number}. {section.title}", *filter(None, ["\n".join(blanks)])]
    blocks.append("## Solution")
    for number, section in enumerate(sheet.questions, start=1):
        blocks.append(f"### {number}. {section.title}")
        for step, new_words in with_new_words(section.steps):
            blocks.append(
                f"**{_markdown(step.title)}.** {_markdown(step.words) * new_words}".strip()
            )
            blocks += [f"${_equation(each.written(sheet.decimals))}$" for each in step.equations]
            if step.check:
                blocks.append(f"*{step.check.sentence(sheet.decimals)}*")
    return "\n\n".join(blocks) + "\n"


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&#~!]", r"\\\g<0>", " ".join(text.split()))


def _links(scene: Scene) -> Iterator[tuple[int, int, int, str]]:
    """The links between the neurons that a printed diagram has room for, with any label."""
    for layer in range(len(scene.shape) - 1):
        w = scene.link_values(layer)[: _DIAGRAM_ROWS + 1, :_DIAGRAM_ROWS]
        for i in range(not scene.has_biases, len(w)):
            for j, value in enumerate(w[i]):
                yield layer, i, j + 1, scene.working.text(value) if w.size <= 6 else ""


def _mermaid(scene: Scene) -> str:
    def node(layer: int, index: int) -> str:
        name = plain([Token("x", sub=str(index), sup=f"({layer})")]) if index else "1"
        return f'n{layer}_{index}(("{name}{" dropped" * scene.is_dropped(layer, index - 1)}"))'

    lines = [
        f"  {node(layer, i)} -->" + (f'|"{label}"|' if label else "") + f" {node(layer + 1, j)}"
        for layer, i, j, label in _links(scene)
    ]
    return "\n".join(["```mermaid", "flowchart LR", *lines, "```"])


def as_latex(sheet: Worksheet) -> str:
    lines = [
        r"\documentclass[11pt]{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{tikz}",
        r"\setlength{\parindent}{0pt}\setlength{\parskip}{6pt}\raggedright",
        r"\begin{document}",
        rf"\section*{{{sheet.title}}}",
        _latex(" ".join(sheet.setting)),
        *_tikz(sheet.scene),
        *(line for table in sheet.tables for line in _tabular(table)),
    ]
    for number, section in enumerate(sheet.questions, start=1):
        lines.append(rf"\subsection*{{{number}. {_latex(section.title)}}}")
        lines += [
            rf"\mbox{{${_math(name)} = {{}}$\rule[-2pt]{{2cm}}{{0.4pt}}\rule{{0pt}}{{20pt}}}}\quad"
            for name in section.blanks
        ]
    lines += [r"\newpage", r"\section*{Solution}"]
    for number, section in enumerate(sheet.questions, start=1):
        lines.append(rf"\subsection*{{{number}. {_latex(section.title)}}}")
        for step, new_words in with_new_words(section.steps):
            parts = [rf"\textbf{{{_latex(step.title)}.}} {_latex(step.words) * new_words}"]
            parts += [f"${_equation(each.written(sheet.decimals))}$" for each in step.equations]
            if step.check:
                parts.append(rf"\emph{{{_latex(step.check.sentence(sheet.decimals))}}}")
            lines += ["\\\\[3pt]\n".join(parts), ""]
    return "\n".join([*lines, r"\end{document}", ""])


def _tikz(scene: Scene) -> Iterator[str]:
    across = min(4.0, 15 / (len(scene.shape) - 1))
    yield r"\begin{center}\begin{tikzpicture}"
    yield r"\tikzset{unit/.style={circle, draw, inner sep=1pt, minimum size=9mm}}"
    for layer, count in enumerate(scene.shape):
        rows, x = min(count, _DIAGRAM_ROWS), f"{across * layer:.2f}"
        for index in range(1 - (scene.has_biases and layer < len(scene.shape) - 1), rows + 1):
            name = f"x_{{{index}}}^{{({layer})}}" if index else "1"
            style = "unit, dashed, gray" if scene.is_dropped(layer, index - 1) else "unit"
            yield (
                rf"\node[{style}] (n{layer}-{index}) at ({x}, "
                rf"{0.8 * (rows + 1) - 1.6 * index:.2f}) {{${name}$}};"
            )
        if count > rows:
            yield rf"\node at ({x}, {-0.8 * rows - 0.2:.2f}) {{and {count - rows} more}};"
    for layer, i, j, label in _links(scene):
        node = rf" node[pos=0.27, fill=white, inner sep=1pt] {{\small {_latex(label)}}}"
        yield rf"\draw[->] (n{layer}-{i}) --{node if label else ''} (n{layer + 1}-{j});"
    yield r"\end{tikzpicture}\end{center}"


def _tabular(table: GivenTable) -> Iterator[str]:
    width = len(table.rows[0])
    yield rf"{{\small\begin{{tabular}}[t]{{l|{'r' * (width - 1)}}}"
    yield rf"\multicolumn{{{width}}}{{l}}{{\textbf{{{_latex(table.title)}}}}} \\"
    for index, row in enumerate(table.rows):
        yield " & ".join(map(_latex, row)) + (r" \\" if index else r" \\ \hline")
    yield r"\end{tabular}}\quad"


def _equation(written: FormattedEquation) -> str:
    return _math(written.name) + "".join(
        f" {_TEX.get(s, s)} {_math(tokens)}" for s, tokens in chain(written)
    )


def _math(tokens: Iterable[Token]) -> str:
    def one(token: Token) -> str:
        if token.role == "note":
            return rf"\mbox{{{token.text}}}"
        base = _scripts("".join(_TEX.get(mark, mark) for mark in token.text), "")
        if token.text.isalpha() and len(token.text) > 1:
            base = rf"\mathop{{\mathrm{{{base}}}}}\nolimits "
        sub = (
            rf"\mathrm{{{token.sub}}}" if token.sub.isalpha() and len(token.sub) > 2 else token.sub
        )
        sup = re.sub("[a-z]{2,}", r"\\mathrm{\g<0>}", token.sup).replace("−", "-")
        return base + f"_{{{sub}}}" * bool(sub) + f"^{{{sup}}}" * bool(sup)

    return "".join(map(one, tokens)).strip()


def _latex(text: str) -> str:
    """Text that stays text, whatever a user's class is called."""
    known = (*_SUBSCRIPTS.values(), *_SUPERSCRIPTS.values())
    marks = (
        _TEX_TEXT.get(
            mark, mark if " " <= mark <= "~" or "À" <= mark <= "ÿ" or mark in known else "?"
        )
        for mark in " ".join(text.split())
    )
    return _scripts("".join(marks), "$")


def _scripts(text: str, fence: str) -> str:
    """Turns Unicode subscripts and superscripts into TeX's, each between two `fence` marks."""
    for small, mark in ((_SUBSCRIPTS, "_"), (_SUPERSCRIPTS, "^")):
        back = str.maketrans({tiny: usual for usual, tiny in small.items()})
        letters = "".join(tiny for tiny in small.values() if tiny != ",")
        pattern = f"[{letters}]+(?:,[{letters}]+)*"
        for run in sorted(set(re.findall(pattern, text)), key=len, reverse=True):
            text = text.replace(run, f"{fence}{mark}{{{run.translate(back)}}}{fence}")
    return text
