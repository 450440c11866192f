"""Pictures of a run. Each stands alone, and tabs.py says when it applies."""
