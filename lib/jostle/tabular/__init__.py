"""A file of any format, into rows of text."""
