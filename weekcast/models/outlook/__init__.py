"""What the official figures alone say about the weeks after the newest one, for all series of a target at once."""
