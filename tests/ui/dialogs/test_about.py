"""The About box shows the version, and every credit and licence among the resources."""

import pytest
from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QLabel, QPushButton

import nnsim
from nnsim.ui.dialogs.about import About, notices_in, show_about


@pytest.fixture
def box(start):
    window = start().window
    show_about(window)
    return window.findChild(About)


def read_everything(qtbot, box):
    texts = {}
    for index in range(box.titles.count()):
        item = box.titles.item(index)
        box.titles.scrollToItem(item)
        middle = box.titles.visualItemRect(item).center()
        qtbot.mouseClick(box.titles.viewport(), Qt.LeftButton, pos=middle)
        texts[item.text()] = box.text.toPlainText()
    return texts


def test_it_opens_on_the_versions_and_on_qts_terms_and_closes(qtbot, box):
    labels = " ".join(each.text() for each in box.findChildren(QLabel))
    assert f"nnsim {nnsim.__version__}" in labels and f"Qt {qVersion()}" in labels
    assert "Lesser General Public License" in box.text.toPlainText()
    assert box.isVisible()
    qtbot.mouseClick(box.findChild(QPushButton), Qt.LeftButton)
    assert not box.isVisible()


def test_the_licences_of_qt_and_the_typeface_are_there_in_full(qtbot, box):
    texts = read_everything(qtbot, box)
    assert "4. Combined Works." in texts["GNU LGPL 3"]
    assert "END OF TERMS AND CONDITIONS" in texts["GNU GPL 3"]
    assert "SIL OPEN FONT LICENSE" in texts["Typeface: OFL"]
    assert all(texts.values())


def test_new_credits_appear_and_the_data_itself_does_not(qtbot, tmp_path):
    files = {
        "notices/bundled/numpy 2.3.5.txt": b"<b>as written</b>",
        "data/CREDITS.md": b"# Credits\n\n| File | By |\n|---|---|\n| iris | Fisher |\n",
        "data/LICENSE": b"Copyright \xa9 in an old encoding",
        "data/iris.csv": b"1,2",
        "data/course.txt": b"1 2",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    box = About(None, list(notices_in(tmp_path)))
    qtbot.addWidget(box)
    box.show()
    texts = read_everything(qtbot, box)
    assert list(texts) == ["Data sets: CREDITS", "Data sets: LICENSE", "numpy 2.3.5"]
    assert "Fisher" in texts["Data sets: CREDITS"] and "|" not in texts["Data sets: CREDITS"]
    assert texts["Data sets: LICENSE"].endswith("in an old encoding")
    assert texts["numpy 2.3.5"] == "<b>as written</b>"
