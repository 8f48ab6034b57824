"""The work of `weekcast hub`, which writes submissions to a forecast hub, and of `weekcast score`, which ranks them."""
