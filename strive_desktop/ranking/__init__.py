"""Base classifiers, reliability indicators and combiners. Independent of mail formats and SQL."""
