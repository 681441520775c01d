"""Predict the links among unseen items of real networks, beside the usual methods."""
