"""Tabs that look inside the model."""
