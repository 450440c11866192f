"""What each view shows, worked out without Qt. Private: not a stable API."""
