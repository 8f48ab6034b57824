"""Maps of regions as inline SVG, with tiles for the regions that have no shape."""
