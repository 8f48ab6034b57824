"""Events, outputs, weeks, regions and settings, and their JSON forms."""
