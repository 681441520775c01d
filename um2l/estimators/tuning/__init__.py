"""Choosing what the user left at "auto", and where the solver starts."""
