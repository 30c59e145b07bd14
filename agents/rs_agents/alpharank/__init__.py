"""AlphaRank (Zhou, Hong and Peng, arXiv 2402.00907): a network that allocates samples."""
