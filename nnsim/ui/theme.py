"""Colors and type. The light and dark themes fill the same roles."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

RESOURCES = files("nnsim_resources")


@dataclass(frozen=True)
class Colors:
    window: str
    card: str
    line: str
    ink: str
    """For text and strong lines."""
    muted: str
    accent: str
    """The accent color, violet: for δ, and for whatever is selected or explained."""
    accent_pale: str
    positive: str
    negative: str
    positive_text: str
    negative_text: str
    good: str
    bad: str
    further_classes: tuple[str, ...]

    def of_class(self, label: int) -> str:
        classes = (self.negative, self.positive, *self.further_classes)
        return classes[label % len(classes)]

    def of_sign(self, value: float) -> str:
        return self.negative if value < 0 else self.positive

    def text_of_sign(self, value: float) -> str:
        return self.negative_text if value < 0 else self.positive_text


# Okabe and Ito's colors, then three more that differ from them in lightness.
_OKABE_ITO = ("#009e73", "#cc79a7", "#56b4e9", "#c43d00", "#c9b400")

LIGHT = Colors(
    window="#eef1f5",
    card="#ffffff",
    line="#d9dfe7",
    ink="#1c2330",
    muted="#5a6474",
    accent="#7a3ccf",
    accent_pale="#eee6fb",
    positive="#0072b2",
    negative="#e57c0c",
    positive_text="#00669f",
    negative_text="#a85500",
    good="#007a58",
    bad="#b3261e",
    further_classes=(*_OKABE_ITO, "#333a45", "#8a5a2b", "#8b95a5"),
)
DARK = Colors(
    window="#12161d",
    card="#1d232d",
    line="#394252",
    ink="#eef1f5",
    muted="#a6b0bf",
    accent="#b990f7",
    accent_pale="#3a2c55",
    positive="#3b9fe0",
    negative="#f29430",
    positive_text="#6dbcf0",
    negative_text="#f7ad5e",
    good="#43d1a3",
    bad="#ff9088",
    further_classes=(*_OKABE_ITO, "#e4e8ee", "#b98450", "#8b95a5"),
)


@cache
def colors() -> Colors:
    """The theme in use, which the application's palette records."""
    return DARK if QApplication.palette().base().color().lightness() < 128 else LIGHT


def apply_theme(app: QApplication, theme: Colors) -> None:
    with themed_once_built(app, theme):
        pass


@contextmanager
def themed_once_built(app: QApplication, theme: Colors) -> Iterator[None]:
    """Sets the style sheet last, since Qt restyles a widget each time it gets a new parent."""
    if not app.styleSheet():  # each of these restyles every widget
        app.setStyle("Fusion")
        app.setFont(font(13, digits=False))
    role, palette = QPalette.ColorRole, QPalette(QColor(theme.window))
    for color, roles in (
        (theme.card, [role.Base, role.Button, role.HighlightedText]),
        (theme.window, [role.Window, role.AlternateBase]),
        (theme.ink, [role.Text, role.WindowText, role.ButtonText]),
        (theme.muted, [role.PlaceholderText]),
        (theme.accent, [role.Highlight, role.Link, role.Accent]),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    colors.cache_clear()
    app.setPalette(palette)
    yield
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    icons = str(RESOURCES / "icons").replace("\\", "/")
    app.setStyleSheet(sheet.substitute(asdict(theme), icons=icons))


@cache
def font(size: int = 12, bold: bool = False, digits: bool = True) -> QFont:
    """`digits` gives every digit the same width, so that a changing number stands still."""
    chosen = QFont(_family())
    chosen.setPixelSize(size)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    chosen.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    # Inter would otherwise turn "2x3" into "2×3", and "->" into an arrow.
    chosen.setFeature(QFont.Tag("calt"), 0)
    chosen.setFeature(QFont.Tag("tnum"), int(digits))
    return chosen


@cache
def math_font(size: int, italic: bool = False) -> QFont:
    chosen = QFont(["STIXGeneral", _family()])
    chosen.setPixelSize(size)
    chosen.setItalic(italic)
    chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return chosen


@cache
def _family() -> str:
    for face in (RESOURCES / "fonts").iterdir():
        if face.name.endswith(".otf"):
            QFontDatabase.addApplicationFontFromData(QByteArray(face.read_bytes()))
    return "Inter"


@cache
def icon(name: str, color: str = "") -> QIcon:
    drawing = (RESOURCES / "icons" / f"{name}.svg").read_text().replace("currentColor", color)
    pixmap = QPixmap(128, 128)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing.encode())).render(painter)
    return QIcon(pixmap)


def faded(color: str, opacity: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(opacity)
    return result
