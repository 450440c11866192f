"""The panel that chooses the points."""
