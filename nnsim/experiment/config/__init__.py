"""The settings: what they are, the values they take, and each model's defaults."""
