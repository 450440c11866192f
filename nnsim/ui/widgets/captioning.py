"""Keeping a card's caption current between two changes of the session."""

from PySide6.QtWidgets import QWidget

from nnsim.ui.widgets.card import Card


def refresh_caption(view: QWidget) -> None:
    """A card looks at its view's caption when the session changes, but not as a study moves."""
    parent = view.parentWidget()
    while parent is not None and not isinstance(parent, Card):
        parent = parent.parentWidget()
    if parent is not None:
        parent.refresh_caption()
