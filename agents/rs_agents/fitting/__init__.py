"""A belief fitted to the samples, for when neither a prior nor the noise is given."""
