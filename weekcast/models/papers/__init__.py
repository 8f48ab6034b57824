"""Three published prediction methods, and how they choose their pages and keywords."""
