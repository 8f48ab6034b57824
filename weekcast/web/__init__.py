"""Faust web views, the dashboard and printable reports."""
