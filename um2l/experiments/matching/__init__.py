"""Match the records of two tables, beside published results."""
