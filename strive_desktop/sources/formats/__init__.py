"""Readers for mail storage formats, one module for each format."""
