"""Uses a window as a person does: with real clicks and keys."""

from PySide6.QtCore import QCoreApplication, QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu, QWidget

LEFT, RIGHT, MIDDLE = Qt.LeftButton, Qt.RightButton, Qt.MiddleButton


class Hands:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.session, self.queue, self.transport = (
            window.session,
            window.session.queue,
            window.session.transport,
        )
        self.canvas = self.view("canvas")
        self.settle()

    @property
    def run(self):
        return self.session.run

    @property
    def status(self):
        return self.window.status.text

    def view(self, name):
        return self.window.magnifier.content.findChild(QWidget, name)

    def settle(self):
        for _ in range(2):
            self.queue.flush()
            QCoreApplication.processEvents()

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
            self.settle()

    def named(self, name, kind=QWidget, within=None):
        found = (
            within or QApplication.activeModalWidget() or self.window.magnifier.content
        ).findChildren(kind)
        visible = [w for w in found if w.accessibleName() == name and w.isVisible()]
        assert visible, f"nothing visible is called {name}"
        return visible[0]

    def push(self, name, within=None):
        QTest.mouseClick(self.named(name, QAbstractButton, within), LEFT)
        self.settle()

    def choose(self, *path):
        """Triggers a menu entry, given the text of each step."""
        menu = self.window.menuBar()
        for text in path:
            if isinstance(menu, QMenu):
                menu.aboutToShow.emit()
            action = next(a for a in menu.actions() if a.text().replace("&", "").startswith(text))
            menu = next(
                (m for m in self.window.findChildren(QMenu) if m.menuAction() is action), None
            )
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def pick(self, setting, text):
        box = self.window.settings.fields[setting]
        assert box.isVisible() and box.findText(text) >= 0
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        QTest.keyClick(box.view(), Qt.Key_Return)
        self.window.activateWindow()
        self.settle()

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key_Backspace)
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key_Return)
        self.settle()

    def click(self, u, v, button=LEFT, modifier=Qt.NoModifier, plot=None):
        plot = plot or self.canvas
        QTest.mouseClick(plot.viewport(), button, modifier, plot.widget_point(u, v).toPoint())
        self.settle()

    def drag(self, start, end, button=LEFT, plot=None):
        plot = plot or self.canvas
        self.drag_in(plot.viewport(), plot.widget_point(*start), plot.widget_point(*end), button)

    def drag_in(self, widget, start, end, button=LEFT):
        start, end = QPointF(start), QPointF(end)
        QTest.mousePress(widget, button, Qt.NoModifier, start.toPoint())
        for tenth in range(1, 11):
            QTest.mouseMove(widget, (start + (end - start) * tenth / 10).toPoint())
            self.settle()
        QTest.mouseRelease(widget, button, Qt.NoModifier, end.toPoint())
        self.settle()

    def click_in(self, widget, at):
        QTest.mouseClick(widget, LEFT, Qt.NoModifier, QPointF(at).toPoint())
        self.settle()

    def hover(self, widget, at):
        for nudge in (QPointF(1, 0), QPointF()):
            QTest.mouseMove(widget, (QPointF(at) + nudge).toPoint())
        self.settle()

    def until(self, condition):
        self.qtbot.waitUntil(condition, timeout=60_000)

    def train_to(self, epoch):
        self.transport.stop_at = epoch
        self.transport.set_speed(float("inf"))
        self.press("Space")
        self.until(lambda: not self.transport.playing)
        self.settle()

    def picture(self, name):
        return self.view(name).grab().toImage()
