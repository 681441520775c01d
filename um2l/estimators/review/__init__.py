"""Testing a fitted model on items that it never saw: its scores, its columns, its reasons."""
