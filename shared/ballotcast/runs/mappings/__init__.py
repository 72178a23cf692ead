"""The desk's mappings: which one a file or a feed is read through, and how one is proposed."""
