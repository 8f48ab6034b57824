"""What an alert shows beside its message, so that an analyst can tell a real rise from a fault or a fad."""
