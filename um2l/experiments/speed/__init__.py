"""Speed and scale, beside the peer libraries. docs/performance.md has the method."""
