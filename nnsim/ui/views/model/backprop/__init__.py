"""The debugger: one update, step by step."""
