"""Constraints, similarities, losses, penalties, the objective and its compiled kernels."""
