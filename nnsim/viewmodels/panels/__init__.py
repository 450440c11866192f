"""For the settings panel and the import dialog."""
