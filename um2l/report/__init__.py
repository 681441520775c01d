"""What a fitted model found, in plain words and as a one-file HTML page."""
