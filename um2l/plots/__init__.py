"""Figures: one shared style, and plots that take a fitted model."""
