"""Training, scoring and explaining a library's model."""
