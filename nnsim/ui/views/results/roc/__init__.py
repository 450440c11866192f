"""The cutoff of a two-class model, and what follows from it."""
