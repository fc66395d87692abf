"""From bytes to the few passages that serve a goal: fetch, extract, rank, select."""
