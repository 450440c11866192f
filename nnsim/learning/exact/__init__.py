"""Least squares to the last digit, and the double-double arithmetic that it needs."""
