"""Stable-Baselines3: its models as policies, and the parts that make them learn well here."""
