"""The form and the pictures of a study."""
