"""Daily polling averages of approval, the general election and the primaries. See docs/editors/trackers.md."""
