"""Splitting each kind of file into rows of cells."""
