"""What a pair's surroundings add to its reasons: the known links, and rival matches."""
