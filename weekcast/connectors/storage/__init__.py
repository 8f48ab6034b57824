"""Where state, notes, alerts and issued bulletins are kept."""
