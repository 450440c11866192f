"""What the lesson editor knows about lessons, without Qt."""
