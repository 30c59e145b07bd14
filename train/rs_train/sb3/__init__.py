"""Training Stable-Baselines3 algorithms."""
