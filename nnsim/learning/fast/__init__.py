"""Tuned versions of the plain code one folder up. Each is tested equal to it."""
