"""Checking a student's numbers, by replaying the textbook pass with a mistake put in.

Start at mistakes.py for the mistakes, replay.py for the pass, and verdict.py for the search.
"""
