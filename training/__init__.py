"""Commands that rebuild the models in resources/ from their training data."""
