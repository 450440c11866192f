"""Cards, buttons and fields that panels, views and dialogs share."""
