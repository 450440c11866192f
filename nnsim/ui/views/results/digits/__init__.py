"""Views for images of digits."""
