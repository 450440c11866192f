"""Tabs that show what the model makes of the points."""
