"""Our classifier against local and global metric learning, on the larger data sets."""
