"""Learning from pairs or triplets under the paper's margin objective."""
