"""Solvers of the one objective."""
