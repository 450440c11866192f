"""One step of training, and what is measured and kept along the way."""
