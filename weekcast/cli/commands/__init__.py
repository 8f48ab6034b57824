"""One module for each command. It parses flags, calls the other packages and prints."""
