"""The scikit-learn face: validation, encoding, tuning and explaining."""
