"""One `Counter` per partition turns records into partial counts. It knows nothing of the board."""
