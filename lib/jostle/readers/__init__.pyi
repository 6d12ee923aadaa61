from .log_options import LogOptions
from .predictions import load_predictions, load_texts, read_sources

__all__ = ["LogOptions", "load_predictions", "load_texts", "read_sources"]
