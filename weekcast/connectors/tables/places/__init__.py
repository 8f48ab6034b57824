"""Places as tables name and number them, as ISO 3166 codes."""
