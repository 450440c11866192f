"""Why a run is failing, and what can be done about it."""
