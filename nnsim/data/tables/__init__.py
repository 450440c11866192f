"""Reading tables from files and pasted text. This is the only place that guesses."""
