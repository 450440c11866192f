"""Making sure that Qt can start, and starting it. Only application.py loads Qt."""
