"""What answers HTTP requests: the Faust views, who may see them, the API and the metrics."""
