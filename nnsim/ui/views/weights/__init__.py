"""The weights and δ, as tables."""
