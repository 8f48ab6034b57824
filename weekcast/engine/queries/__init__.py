"""Read-only views of a board, for exports, pages and the bulletin."""
