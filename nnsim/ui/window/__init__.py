"""The main window: its layout, its tabs, its menus and presenting."""
