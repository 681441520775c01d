"""Typed tables: each kind of column recognises, stores, encodes and describes its cells."""
