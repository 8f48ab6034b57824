"""Streaming disease nowcasts and alerts."""
