"""The model of a user's runs: paired levels, the evidence on each gap, and what it implies."""
