"""For the canvas: the part of the input space on show, and the model across it."""
