"""Starting the app: with a window, to draw a figure, or to test itself."""
