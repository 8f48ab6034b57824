"""Offline work that never runs on the stream: studies of keywords, topics and syndromes, and the simulator."""
