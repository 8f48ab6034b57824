"""The default model: what signals add to the outlook, from their pool to the experts that weigh it."""
