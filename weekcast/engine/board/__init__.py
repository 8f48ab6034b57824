"""One `Board` per deployment adds up the partial counts, closes weeks and runs the models."""
