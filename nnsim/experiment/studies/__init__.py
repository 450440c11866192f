"""Studies: many runs that differ in a setting, a fold, a seed or a sample. See study.py."""
