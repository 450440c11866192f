"""For the loss card."""
