"""What an election is: its office, its contests and their map, its calendar and its nominees."""
