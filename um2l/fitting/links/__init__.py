"""Learning from pairs or triplets under the link likelihood."""
