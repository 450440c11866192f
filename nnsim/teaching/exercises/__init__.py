"""Networks of pencil size: typed in from a textbook, or wired by hand."""
