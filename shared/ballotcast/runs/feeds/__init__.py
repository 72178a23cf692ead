"""Feeds of polls and other inputs: those that are shipped, what one fetch of them adds, and their credits."""
