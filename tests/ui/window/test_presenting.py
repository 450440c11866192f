import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QGraphicsView, QLabel
from support.comparisons import show_comparison
from support.hands import LEFT
from support.texts import faults_of, painted_texts

from nnsim.ui import theme
from nnsim.ui.dialogs.shortcuts import ShortcutSheet


def press(hands, *keys):
    for key in keys:
        hands.window.activateWindow()
        hands.until(hands.window.isActiveWindow)
        hands.press(key)


def test_f5_fills_the_screen_and_escape_brings_everything_back(start):
    hands = start()
    window = hands.window
    press(hands, "F5")
    assert window.isFullScreen() and QApplication.overrideCursor().pixmap().width() >= 48
    assert not (window.settings.isVisible() or window.menuBar().isVisible())
    press(hands, "Esc")
    assert not window.isFullScreen() and QApplication.overrideCursor() is None
    assert window.settings.isVisible() and window.menuBar().isVisible()
    assert window.magnifier.factor == 1
    assert not isinstance(QApplication.focusWidget(), QAbstractButton)


def test_typing_an_answer_goes_on_across_f5_and_a_change_of_text_size(start):
    hands = start()
    hands.choose("Model", "Practice", "A step of descent: linear")
    field = hands.view("backprop").practice.field

    def type_in(key):
        hands.window.activateWindow()
        hands.until(hands.window.isActiveWindow)
        QTest.keyClick(hands.window.windowHandle(), key)  # to the window, as the desktop sends it
        hands.settle()

    for key in (Qt.Key_1, Qt.Key_F5, Qt.Key_2, Qt.Key_F5, Qt.Key_3):
        type_in(key)
    hands.choose("View", "Text size", "Large")
    type_in(Qt.Key_4)
    assert field.text() == "1234"


def test_a_clicker_steps_the_run_and_blanks_the_screen(start):
    hands = start()
    press(hands, "Shift+F5", "PgDown", "PgDown", "PgDown", "PgUp")
    assert hands.run.state.step == 2
    for key, black in ((".", True), (".", False), ("B", True), ("PgDown", False)):
        press(hands, key)
        assert (hands.window.grab().toImage().pixelColor(3, 3) == QColor("black")) == black
    assert hands.run.state.step == 2 and hands.session.view.tool == "add"
    press(hands, "Down", "Right", "Up")
    assert hands.run.state.step == 3
    press(hands, "Esc", "B")
    assert hands.session.view.tool == "brush"


def test_escape_takes_back_an_enlargement_before_the_presentation(start):
    hands = start()
    press(hands, "F5", "Alt+2")
    assert [card.isVisible() for card in hands.window.cards] == [False, True, False, False]
    press(hands, "Esc")
    assert hands.window.isFullScreen() and list(hands.window.area.shown) == [
        "canvas",
        "network",
        "loss",
    ]
    press(hands, "Esc", "Alt+1", "F5", "Esc")
    assert not hands.window.isFullScreen() and hands.session.view.enlarged == "canvas"


def test_escape_closes_an_open_list_and_goes_on_presenting(start):
    hands = start("xor-gate")
    hands.choose("View", "Try several")
    press(hands, "F5")
    hands.window.magnifier.magnify(1.2)  # the test's screen is too small to need it
    choice = hands.view("sweep").form.setting
    choice.showPopup()
    assert choice.view().isVisible()
    hands.choose("View", "Show all views")
    assert not choice.view().isVisible() and hands.window.isFullScreen()


def test_larger_text_is_remembered_and_a_click_still_lands_where_it_points(start):
    start(size=(1500, 900)).choose("View", "Text size", "Larger")
    hands = start("xor-gate", size=(1500, 900))
    magnifier = hands.window.magnifier
    assert magnifier.factor == 1.5 and magnifier.content.width() == 1000
    inside = hands.canvas.viewport().mapTo(magnifier.content, QPoint())
    at = (QPointF(inside) + hands.canvas.widget_point(0.3, -0.4)) * 1.5
    view = next(v for v in magnifier.children() if isinstance(v, QGraphicsView))
    QTest.mouseClick(view.viewport(), LEFT, Qt.NoModifier, at.toPoint())
    hands.settle()
    assert hands.run.points.x[-1] == pytest.approx([0.3, -0.4], abs=0.06)


def test_the_dark_theme_is_drawn_and_remembered(start):
    start().choose("View", "Dark theme")
    theme.apply_theme(QApplication.instance(), theme.LIGHT)
    hands = start()
    assert hands.window.top_bar.grab().toImage().pixelColor(2, 2).name() == theme.DARK.card
    hands.choose("View", "Dark theme")
    assert hands.window.top_bar.grab().toImage().pixelColor(2, 2).name() == theme.LIGHT.card


@pytest.mark.parametrize("colors", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks_for(colors):
    def luminance(name):
        red, green, blue = (
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4
            for c in QColor(name).getRgbF()[:3]
        )
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue

    for role in ("ink", "muted", "accent", "positive_text", "negative_text", "good", "bad"):
        for ground in (colors.card, colors.window):
            darker, lighter = sorted([luminance(getattr(colors, role)), luminance(ground)])
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, role


def test_the_shortcuts_are_listed_while_the_text_is_large(start):
    hands = start()
    hands.choose("View", "Text size", "Large")
    assert hands.window.magnifier.factor > 1
    hands.choose("Help", "Shortcuts")
    sheet = hands.window.findChild(ShortcutSheet)
    assert "Ctrl+S" in {each.text() for each in sheet.findChildren(QLabel)}


def test_the_largest_text_keeps_the_shortcuts_on_the_screen(start):
    hands = start()
    hands.choose("View", "Text size", "Largest")
    hands.press("F1")
    sheet = hands.window.findChild(ShortcutSheet)
    room = sheet.screen().availableGeometry()
    assert sheet.width() < room.width() and sheet.height() < room.height()


@pytest.mark.parametrize("measure", ["loss", "weights"])
def test_the_least_room_cuts_no_text_of_a_comparison(start, measure):
    hands = show_comparison(start(), "circle", 32, {"activation": "sigmoid"})
    hands.window.resize(1024, 680)
    hands.choose("View", "Text size", "Largest")
    hands.session.set_view(tab="compare", measure=measure)
    hands.settle()
    for card in hands.window.area.shown.values():
        assert not [fault for fault in faults_of(painted_texts(card), 12) if "cut off" in fault]
