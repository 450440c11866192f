"""Lessons, worked updates, diagnoses and exercises, without Qt. Private: not a stable API."""
