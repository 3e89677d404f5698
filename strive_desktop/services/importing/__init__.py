"""The import pipeline: source changes in, scored messages stored."""
