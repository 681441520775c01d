"""Predict people's judgements of which materials look alike, with features and without."""
