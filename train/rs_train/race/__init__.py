"""Training the network and the allocation of `race`, on made-up studies."""
