"""The gallery: the built-in lessons as a course's weeks, and the user's own."""

from nnsim.ui.dialogs.gallery.dialog import Gallery
from nnsim.ui.dialogs.gallery.tile import PICTURE

__all__ = ["PICTURE", "Gallery"]
