"""Third candidates: one layer over every model's Outlook. docs/statisticians/third-candidates.md gives the method."""
