"""The LaTeX commands that formulas may use. Every symbol here is in the bundled fonts."""

import unicodedata

from nnsim.ui.plotting.typeset.nodes import MathClass, MathText


def _pairs(table: str) -> dict[str, str]:
    words = table.split()
    return dict(zip(words[::2], words[1::2], strict=True))


_SMALL_GREEK = _pairs("""
    alpha α  beta β  gamma γ  delta δ  epsilon ϵ  varepsilon ε  zeta ζ  eta η  theta θ  vartheta ϑ
    iota ι  kappa κ  lambda λ  mu μ  nu ν  xi ξ  omicron ο  pi π  varpi ϖ  rho ρ  varrho ϱ  sigma σ
    varsigma ς  tau τ  upsilon υ  phi ϕ  varphi φ  chi χ  psi ψ  omega ω  ell ℓ
""")
_SIGNS: dict[MathClass, dict[str, str]] = {
    "ordinary": _pairs(r"""
        Gamma Γ  Delta Δ  Theta Θ  Lambda Λ  Xi Ξ  Pi Π  Sigma Σ  Upsilon Υ  Phi Φ  Psi Ψ  Omega Ω
        partial ∂  nabla ∇  infty ∞  forall ∀  exists ∃  neg ¬  lnot ¬  emptyset ∅  varnothing ∅
        top ⊤  intercal ⊺  bot ⊥  prime ′  angle ∠  dagger †  checkmark ✓  Re ℜ  Im ℑ  hbar ℏ
        ldots …  dots …  cdots ⋯  vdots ⋮  ddots ⋱  vert |  Vert ‖  | ‖  backslash \
        % %  $ $  & &  # #  _ _
    """),
    "binary": _pairs("""
        cdot ⋅  times ×  div ÷  pm ±  mp ∓  ast ∗  star ⋆  circ ∘  bullet ∙  odot ⊙  oplus ⊕
        ominus ⊖  otimes ⊗  oslash ⊘  cup ∪  cap ∩  setminus ∖  wedge ∧  land ∧  vee ∨  lor ∨
    """),
    "relation": _pairs("""
        le ≤  leq ≤  leqslant ⩽  ge ≥  geq ≥  geqslant ⩾  ne ≠  neq ≠  lt <  gt >  ll ≪  gg ≫
        approx ≈  sim ∼  simeq ≃  cong ≅  equiv ≡  propto ∝  doteq ≐  triangleq ≜  coloneqq ≔
        lesssim ≲  gtrsim ≳  prec ≺  succ ≻  preceq ⪯  succeq ⪰  in ∈  notin ∉  ni ∋  subset ⊂
        subseteq ⊆  supset ⊃  supseteq ⊇  mid ∣  parallel ∥  perp ⟂  therefore ∴  because ∵
        to →  rightarrow →  gets ←  leftarrow ←  leftrightarrow ↔  uparrow ↑  downarrow ↓  mapsto ↦
        Rightarrow ⇒  Leftarrow ⇐  Leftrightarrow ⇔  nearrow ↗  searrow ↘  longrightarrow ⟶
        longleftarrow ⟵  longmapsto ⟼  Longrightarrow ⟹  implies ⟹  Longleftarrow ⟸
        Longleftrightarrow ⟺  iff ⟺
    """),
    "opening": _pairs("{ {  lbrace {  lbrack [  langle ⟨  lfloor ⌊  lceil ⌈  lvert |  lVert ‖"),
    "closing": _pairs("} }  rbrace }  rbrack ]  rangle ⟩  rfloor ⌋  rceil ⌉  rvert |  rVert ‖"),
    "punctuation": _pairs("colon :"),
    "large": _pairs("int ∫  iint ∬  oint ∮"),
}
_LARGE_WITH_LIMITS = _pairs("sum ∑  prod ∏  bigcup ⋃  bigcap ⋂  bigwedge ⋀  bigvee ⋁")
_WORDS = """
    log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan arg det dim ker
    deg gcd Pr sign sgn tr diag rank softmax relu Var Cov mod bmod
"""
_WORDS_WITH_LIMITS = "min max lim sup inf argmin argmax"

SYMBOLS: dict[str, MathText] = {
    **{name: MathText(text, italic=True) for name, text in _SMALL_GREEK.items()},
    **{name: MathText(text, kind) for kind in _SIGNS for name, text in _SIGNS[kind].items()},
    **{name: MathText(s, "large", takes_limits=True) for name, s in _LARGE_WITH_LIMITS.items()},
    **{name: MathText(name.replace("bmod", "mod"), "word") for name in _WORDS.split()},
    **{
        name: MathText(name.replace("arg", "arg "), "word", takes_limits=True)
        for name in _WORDS_WITH_LIMITS.split()
    },
}
"""By command, without its backslash."""

_TYPED: dict[MathClass, str] = {
    "binary": "+−·",
    "relation": "=:",
    "opening": "([",
    "closing": ")]!",
    "punctuation": ",;",
}
CLASS_OF: dict[str, MathClass] = {
    **{each.text: each.kind for each in SYMBOLS.values() if each.text not in "|‖"},
    **{mark: kind for kind, marks in _TYPED.items() for mark in marks},
}
"""For a sign that is typed as it is."""

ON_A_KEYBOARD = {"-": "−", "*": "∗", "'": "′"}
SPACES = {
    **{",": 0.17, ":": 0.22, ">": 0.22, ";": 0.28, "!": -0.17, " ": 0.25, "\n": 0.25},
    **{"thinspace": 0.17, "enspace": 0.5, "quad": 1.0, "qquad": 2.0},
}
"""In ems."""
ACCENTS = _pairs("""
    hat hat  widehat hat  bar bar  overline bar  tilde tilde  widetilde tilde  vec arrow
    overrightarrow arrow  dot dot  ddot dots  underline underline  underbrace underbrace
    overbrace overbrace  boxed box
""")
ALPHABETS = _pairs("""
    mathrm upright  mathsf upright  mathtt upright  mathit italic  mathbf bold  boldsymbol heavy
    bm heavy  mathbb double-struck  mathbbm double-struck  mathcal script  mathscr script
""")
"""A heavy letter is bold and keeps its slant."""
TEXTS = _pairs("""
    text upright  textrm upright  textsf upright  texttt upright  mbox upright  textit italic
    emph italic  textbf bold
""")
DELIMITERS = "()[]{}|‖∣⟨⟩⌊⌋⌈⌉/"
DELIMITER_HEIGHTS = {"big": 1.2, "Big": 1.6, "bigg": 2.1, "Bigg": 2.6}
ENVIRONMENTS = {
    "matrix": ("", "", "c", 0.8),
    "pmatrix": ("(", ")", "c", 0.8),
    "bmatrix": ("[", "]", "c", 0.8),
    "Bmatrix": ("{", "}", "c", 0.8),
    "vmatrix": ("|", "|", "c", 0.8),
    "array": ("", "", "c", 0.8),
    "cases": ("{", "", "l", 1.0),
    "aligned": ("", "", "rl", 0.0),
    "align": ("", "", "rl", 0.0),
    "split": ("", "", "rl", 0.0),
    "gathered": ("", "", "c", 0.0),
    "equation": ("", "", "c", 0.0),
}
"""The left and right bracket, the columns' alignment, and the gap between them in ems."""
WITHOUT_EFFECT = ("displaystyle", "textstyle", "nonumber", "notag")


def in_alphabet(letter: str, alphabet: str) -> str:
    """Unicode has bold, script and double-struck letters of their own, and STIX draws them."""
    name = unicodedata.name(letter, "")
    for word in ("LATIN ", "GREEK ", "LETTER ", "LUNATE "):
        name = name.replace(word, "")
    # The commonest, such as ℝ, came into Unicode earlier, under shorter names.
    for prefix in ("MATHEMATICAL ", "")[: 1 + letter.isascii()]:
        try:
            return unicodedata.lookup(f"{prefix}{alphabet.upper()} {name}")
        except KeyError:
            continue
    return letter
