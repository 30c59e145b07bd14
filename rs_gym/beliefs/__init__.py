"""What is known of each mean, and how a sample changes that."""
