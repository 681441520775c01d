"""How far to trust a user's model, and the numbers behind what is shown of it."""
