"""The table reader's messages name command-line options. The window names its controls instead."""

import re

from nnsim.data.messages import comma_list
from nnsim.data.points import Points
from nnsim.teaching.numbers import counted

CONTROLS = {
    "sheet": "Sheet",
    "header": "Header",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "inputs": "Inputs",
    "target": "Target",
}
VALUES = {
    "comma": "Comma",
    "semicolon": "Semicolon",
    "tab": "Tab",
    "bar": "Bar",
    "space": "Blanks",
    "gap": "Wide gaps",
    "point": "Point",
}
# What stands in quotes is the user's own text, and stays as it is.
_OPTION = re.compile(rf"“[^”]*”|(give )?--({'|'.join(CONTROLS)})\b(?: (\d+|{'|'.join(VALUES)})\b)?")


def header_name(line: int) -> str:
    return f"Line {line}" if line else "None"


def with_control_names(message: str) -> str:
    """Replaces each option in a message, such as --header 2, by the control that sets it."""

    def control(found: re.Match[str]) -> str:
        verb, option, value = found.groups()
        if not option:
            return found[0]
        if not value:
            return f"{'change ' if verb else ''}“{CONTROLS[option]}”"
        choice = VALUES.get(value) or header_name(int(value))
        return f"{'choose ' if verb else ''}“{CONTROLS[option]}: {choice}”"

    return _OPTION.sub(control, message)


def summary(points: Points) -> str:
    text = f"{counted(len(points), 'point')} with {counted(len(points.columns.inputs), 'input')}"
    target, classes = f"“{comma_list(points.columns.targets)}”", len(points.columns.classes)
    if classes:
        return f"{text}, in {classes} class{'es' * (classes > 1)} of {target}"
    return f"{text}, and the target {target}"
