"""A lesson's words: beside the views, or above them while presenting."""
