"""What the views draw with: plots, their items, and painting that they share."""
