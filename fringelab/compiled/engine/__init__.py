"""Batches of searches: compiled where that is known to be right, and else run by the core."""
