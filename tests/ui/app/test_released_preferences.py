import shutil

from support import TESTS

from nnsim.ui import theme


def test_the_preferences_of_0_1_0_still_apply(request, tmp_path):
    shutil.copy(TESTS / "releases" / "0.1.0" / "preferences.ini", tmp_path)
    hands = request.getfixturevalue("start")(size=(1600, 900))
    assert theme.colors() is theme.DARK
    assert [path.name for path in hands.window.files.recent] == ["week 1.nnsim", "marks.csv"]
    assert hands.window.magnifier.factor == 1.25
