"""Scores that compare what a method found with a known truth."""
