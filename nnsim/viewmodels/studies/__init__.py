"""What the pictures of a study show."""
