"""Groups: the reasons for links that no metric explains."""
