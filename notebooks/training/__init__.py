"""The training experiment: its tasks, its training loop, and the analysis of its results."""
