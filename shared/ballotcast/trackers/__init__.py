"""Daily polling averages of approval, the general election and the primaries. See docs/statisticians/trackers.md."""
