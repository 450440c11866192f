"""For the tabs on the right."""
