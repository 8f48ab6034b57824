"""Latent diseases, after Lim, Tucker and Kumara (2017): symptom vectors, known illness and shared patterns."""
