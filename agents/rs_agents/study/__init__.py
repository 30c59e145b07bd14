"""A user's own runs: their log, its model, the journal, running, and the result."""
