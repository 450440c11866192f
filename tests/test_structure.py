"""The source stays easy to find one's way in, and the manual's pointers into it stay true."""

import re
from collections import Counter

from support import TESTS

ROOT = TESTS.parent
MODULES = sorted((ROOT / "nnsim").rglob("*.py"))


def test_no_folder_holds_much_more_than_a_dozen_modules():
    counts = Counter(module.parent for module in MODULES if module.name != "__init__.py")
    assert max(counts.values()) <= 13, counts.most_common(1)


def test_one_class_name_means_one_thing():
    sources = (module.read_text(encoding="utf-8") for module in MODULES)
    names = Counter(name for text in sources for name in re.findall(r"(?m)^class (\w+)", text))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_files_that_the_manual_names_exist():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        text = page.read_text(encoding="utf-8")
        for name in re.findall(r"`((?:nnsim|ui|experiment|learning|tests)/[\w/.]+)`", text):
            assert (ROOT / name).exists() or (ROOT / "nnsim" / name).exists(), (page.name, name)
