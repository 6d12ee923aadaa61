"""The verbs on finished results."""
