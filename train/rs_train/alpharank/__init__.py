"""Training AlphaRank networks."""
