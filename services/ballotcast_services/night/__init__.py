"""Election night: its stored state and counts, the feeds that bring them, and the desk's acts."""
