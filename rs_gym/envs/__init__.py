"""Gymnasium environments: thin views of one batch of episodes."""
