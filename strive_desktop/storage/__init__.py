"""The library: one SQLite database. The only package that contains SQL."""
