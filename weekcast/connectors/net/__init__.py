"""HTTP, retries and concurrent jobs, for feeds and delivery."""
