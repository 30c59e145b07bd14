"""What answers a sample. No agent is given a world."""
