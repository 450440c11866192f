"""The helper that finds illegible text would itself pass anything, if it saw nothing."""

from PySide6.QtWidgets import QLabel, QWidget
from support.texts import faults_of, painted_texts

from nnsim.ui.theme import font


def test_small_clipped_and_overlapping_text_is_found(qtbot):
    page = QWidget()
    qtbot.addWidget(page)
    page.resize(300, 200)
    for text, size, box in [
        ("fine", 12, (0, 0, 100, 20)),
        ("small", 11, (0, 30, 100, 20)),
        ("too long for it", 12, (0, 60, 30, 20)),
        ("under", 12, (0, 90, 100, 20)),
        ("over", 12, (8, 92, 100, 20)),
    ]:
        label = QLabel(text, page)
        label.setFont(font(size))
        label.setGeometry(*box)
    assert faults_of(painted_texts(page), 12) == [
        "“small” is 11.0 px",
        "“too long for it” is cut off",
        "“under” touches “over”",
    ]
