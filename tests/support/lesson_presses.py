"""What the presses of a played stage change, and what they show."""

from nnsim.teaching.lessons.schema import Show


def shown(stage, key):
    """Each value that the stage and its presses give to that key of the view."""
    views = [stage.stage.view, *(action.view for action in stage.stage.actions if action.view)]
    return [value for view in views if (value := getattr(view, key))]


def changed(stage):
    """The runs of the stage, but for presses that only ask or show."""
    actions = zip(stage.stage.actions, stage.runs[1:], strict=True)
    return [stage.runs[0], *(run for action, run in actions if not isinstance(action, Show))]
