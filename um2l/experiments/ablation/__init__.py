"""Nearest-neighbour error of every similarity, from pairs and from triplets."""
