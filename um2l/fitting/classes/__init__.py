"""Learning from class labels."""
