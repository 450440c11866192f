import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QPushButton, QToolTip, QWidget

from nnsim.ui import theme

DESKTOP = QFont("STIXGeneral", 20)


def test_the_desktop_cannot_replace_the_font(start):
    hands = start()
    widgets = hands.window.findChildren(QWidget)
    sizes = [each.font().pixelSize() for each in widgets]
    for name in ("QMenu", "QMenuBar", "QPushButton", "QLabel", "QAbstractItemView"):
        QApplication.setFont(DESKTOP, name)
    assert {each.font().family() for each in widgets if each.isVisible()} == {"Inter"}
    QApplication.sendEvent(hands.window, QEvent(QEvent.Type.ThemeChange))
    hands.settle()
    assert QPushButton(hands.window).font().pixelSize() == 13
    QApplication.setFont(DESKTOP)
    hands.settle()
    assert {each.font().family() for each in widgets} == {"Inter"}
    assert [each.font().pixelSize() for each in widgets] == sizes


def test_menus_tooltips_and_dialogs_follow_the_text_size(start, monkeypatch, request):
    monkeypatch.setattr(theme, "_MIN_WIDTH", 400)  # the tests' screen is small
    monkeypatch.setattr(theme, "_MIN_HEIGHT", 400)
    hands = start(size=(1800, 1120))
    request.addfinalizer(lambda: theme.set_text_scale(1))
    hands.choose("View", "Text size", "Largest")
    hands.choose("Model", "Type in an exercise")
    dialog, bar = QApplication.activeModalWidget(), hands.window.menuBar()
    QToolTip.showText(QPoint(5, 5), "A tip", hands.canvas)
    tip = next(w for w in QApplication.topLevelWidgets() if w.inherits("QTipLabel"))
    menu = next(m for m in hands.window.findChildren(QMenu) if m.menuAction() in bar.actions())
    for widget in (bar, menu, tip, dialog.rate, *dialog.findChildren(QLabel)):
        widget.ensurePolished()
        assert widget.font().pixelSize() == 26
    QToolTip.hideText()
    dialog.reject()
    hands.choose("View", "Show on the canvas", "The points without")
    lent = hands.window.canvas_card.menu
    lent.popup(QPoint(5, 5))
    assert lent.graphicsProxyWidget() is None and lent.font().pixelSize() == 26
    lent.hide()
    magnified = hands.window.canvas_card.slicer.all.menu()
    magnified.ensurePolished()
    assert magnified.font().pixelSize() * hands.window.magnifier.factor == pytest.approx(26, abs=2)
