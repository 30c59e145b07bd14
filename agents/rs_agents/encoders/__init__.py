"""The Encoder seam: what a network sees of a belief."""
