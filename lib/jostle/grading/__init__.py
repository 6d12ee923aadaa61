"""Grading: from what a model gave to what it means."""
