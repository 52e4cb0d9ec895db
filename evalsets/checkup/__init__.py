"""`archlab check`: what would spoil or skew a comparison."""
