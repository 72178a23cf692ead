"""The night service: election night's state and counts, the feeds that bring them, and the desk's acts."""
