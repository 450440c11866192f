"""The menu bar. Every shortcut belongs to one of its actions."""
