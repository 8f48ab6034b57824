"""The pipeline in one process, with a folder for its state."""
