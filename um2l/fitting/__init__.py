"""How a model is learned, and how whatever was left at "auto" is chosen."""
