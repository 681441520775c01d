"""Neighbour search, constraint mining and votes."""
