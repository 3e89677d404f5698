"""MIME parsing: the bytes of a message in, a Message out."""
