"""What every stage shares: the types, the table, the run folder, seeds and errors."""
