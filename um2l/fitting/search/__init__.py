"""The search for reasons: how many there are, and which columns each uses."""
