"""What a fit leaves to answer questions with."""
