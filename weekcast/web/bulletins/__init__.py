"""The weekly bulletins as printable pages, for a reader with no statistics."""
