"""The personal model: additive corrections to the starter, fitted to one user's labels."""
