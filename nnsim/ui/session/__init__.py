"""What stands between the widgets and the document: commands, playing, frames and view state."""
