"""The two papers' experiments, and the corpora that they read."""
