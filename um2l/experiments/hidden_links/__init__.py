"""Find the links that were hidden in real networks, beside the usual methods."""
