"""The points as a table that can be edited."""
