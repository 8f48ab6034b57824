"""Charts as inline SVG, drawn on the server: no scripts, no external files, all text escaped."""

from weekcast.web.charts.drawing import chart, for_any_screen, sparkline

__all__ = ["chart", "for_any_screen", "sparkline"]
