"""Colors and type. The light and dark themes fill the same roles."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

RESOURCES = files("nnsim_resources")

_TEXT_SIZE = 13
_LABEL_SIZES = range(12, 25)
_MIN_WIDTH, _MIN_HEIGHT = 900, 560
"""Text is enlarged only as far as leaves the screen this many of the enlarged pixels."""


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
        app.setFont(font(_TEXT_SIZE, digits=False))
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
    _set_style_sheet(app, theme)


def text_scale() -> float:
    """How much larger than usual the text of menus, tooltips and dialogs is."""
    app = QApplication.instance()
    return float((app and app.property("textScale")) or 1.0)


def set_text_scale(factor: float) -> None:
    """For menus, tooltips and dialogs, which lie outside the window's `Magnifier`."""
    app, screen = QApplication.instance(), QApplication.primaryScreen().size()
    assert isinstance(app, QApplication)
    factor = max(1.0, min(factor, screen.width() / _MIN_WIDTH, screen.height() / _MIN_HEIGHT))
    if factor != text_scale():
        app.setProperty("textScale", factor)
        if app.styleSheet():
            _set_style_sheet(app, colors())


def _set_style_sheet(app: QApplication, theme: Colors) -> None:
    scale = text_scale()
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8")).substitute(
        asdict(theme),
        icons=str(RESOURCES / "icons").replace("\\", "/"),
        family=_family(),
        size=_TEXT_SIZE,
        scaled_size=round(_TEXT_SIZE * scale),
        menu_padding=5 if scale == 1 else 2,  # so that long menus still fit the screen
        scaled_box=round(14 * scale),
    )
    if scale != 1:
        sheet += f"QDialog * {{ font-size: {round(_TEXT_SIZE * scale)}px; }}\n" + "".join(
            f'QDialog *[textSize="{size}"] {{ font-size: {round(size * scale)}px; }}\n'
            for size in _LABEL_SIZES
        )
    app.setStyleSheet(sheet)
    _restore_font()  # a new style brings the desktop's fonts back


def _restore_font() -> None:
    app, ours = QApplication.instance(), font(_TEXT_SIZE, digits=False)
    assert isinstance(app, QApplication)
    faces = [app.font(name) for name in _CLASSES_WITH_DESKTOP_FONTS]  # type: ignore[call-overload]
    in_use = {(face.family(), face.pixelSize()) for face in faces}
    if in_use != {(ours.family(), _TEXT_SIZE)}:
        app.setFont(ours)  # which also drops the desktop's font for each class of widget
        app.setStyleSheet(app.styleSheet())  # a styled widget keeps the font it was styled with


_CLASSES_WITH_DESKTOP_FONTS = (
    *("QWidget", "QLabel", "QPushButton", "QToolButton", "QCheckBox", "QRadioButton", "QMenu"),
    *("QMenuBar", "QMessageBox", "QAbstractItemView", "QListView", "QHeaderView", "QTipLabel"),
    *("QComboMenuItem", "QComboLineEdit"),
)


class FontKeeper(QObject):
    """Puts our font back when the desktop sets its own, as some do while an app is running.

    The style sheet holds the family in any case. This restores the size.
    """

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ApplicationFontChange, QEvent.Type.ThemeChange):
            QTimer.singleShot(0, self, _restore_font)
        return False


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
