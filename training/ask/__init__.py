"""Trains the question-answering model."""
