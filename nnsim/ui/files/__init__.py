"""Opening, saving, recovery copies, and exporting figures and worksheets."""
