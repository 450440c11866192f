"""Making a lesson."""
