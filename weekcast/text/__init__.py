"""What a text says: its language, medical mentions, place, and whether its author is ill."""
