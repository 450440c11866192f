import re
from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSlider,
    QWidget,
)

from nnsim.ui.dialogs.shortcuts import ShortcutSheet
from nnsim.ui.window.tabs import TABS

KINDS = (
    QAbstractButton
    | QAbstractItemView
    | QAbstractSpinBox
    | QComboBox
    | QLineEdit
    | QPlainTextEdit
    | QSlider
)


def controls(root):
    """Without the parts of a control, such as a list's headers."""
    return [
        each
        for each in root.findChildren(QWidget)
        if isinstance(each, KINDS)
        and each.isVisible()
        and not isinstance(each, QHeaderView)
        and not isinstance(each.parent(), KINDS)
    ]


def faults(root):
    return [
        (type(each).__name__, each.accessibleName(), each.toolTip())
        for each in controls(root)
        if not each.accessibleName() or not each.focusPolicy().value & Qt.TabFocus.value
    ]


@pytest.mark.parametrize(
    ("data", "model"), [("circle", "mlp"), ("xor-gate", "perceptron"), ("sine", "polynomial")]
)
def test_ctrl_tab_visits_every_tab_and_each_control_has_a_name_and_takes_the_keyboard(
    start, data, model
):
    hands = start(data, model=model)
    hands.press("Ctrl+D")
    hands.push("More settings")
    for tab in TABS:
        if tab.is_offered(hands.session.document.work):
            assert hands.window.explanations.view.objectName() == tab.key
            assert faults(hands.window.magnifier.content) == []
            hands.press("Ctrl+Tab")
    assert hands.session.view.tab == "compare"


@pytest.mark.parametrize("key", ["Ctrl+K", "Ctrl+E"])
def test_the_dialogs_controls_have_names_too(start, key):
    hands = start("xor-gate", model="perceptron")
    hands.press(key)
    (dialog,) = [
        w for w in QApplication.topLevelWidgets() if w.isVisible() and w is not hands.window
    ]
    assert controls(dialog) and faults(dialog) == []
    dialog.close()


def test_tab_goes_round_every_control(start):
    hands, reached = start(), set()
    wanted = {each for each in controls(hands.window.magnifier.content) if each.isEnabled()}
    for _ in range(len(wanted) + 15):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key_Tab)
        reached.add(QApplication.focusWidget())
    assert [each.accessibleName() for each in wanted - reached] == []


def test_enter_presses_the_focused_button_and_up_moves_a_slider(start):
    hands = start()
    hands.named("Step", QAbstractButton).setFocus()
    hands.press("Return", "Return")
    assert hands.run.state.step == 2
    hands.window.settings.fields["learning_rate"].slider.setFocus()
    hands.press("Up")
    assert hands.run.settings.learning_rate > 0.03


def test_no_key_means_two_things(start):
    window = start().window
    keys = Counter(k.toString() for a in window.findChildren(QAction) for k in a.shortcuts())
    assert [key for key, count in keys.items() if count > 1] == []
    for menu in window.findChildren(QMenu):
        marks = re.findall(r"&(\w)", " ".join(a.text() for a in menu.actions()).lower())
        assert len(marks) == len(set(marks)), (menu.title(), marks)


def test_the_sheet_has_every_shortcut_and_help_fits_a_small_projector(start):
    hands = start()
    hands.press("Ctrl+D", "F1")
    sheet = hands.window.findChild(ShortcutSheet)
    listed = {each.text() for each in sheet.findChildren(QLabel)}
    keys = {action.shortcut().toString() for action in hands.window.findChildren(QAction)}
    assert {key for key in keys if key and not key.isdigit()} - listed == {"."}
    assert {"Undo", "Period"} <= listed
    assert sheet.width() <= 1010 and sheet.height() <= 680
    (view,) = [menu for menu in hands.window.findChildren(QMenu) if menu.title() == "&View"]
    assert sum(view.actionGeometry(action).height() for action in view.actions()) <= 700
    sheet.close()
