"""Regression, scales and the time of year, shared by the models."""
