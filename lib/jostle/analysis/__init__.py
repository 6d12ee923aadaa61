"""Pure functions over the predictions table. docs/metrics.md gives each formula and its source.

Nothing here logs: what limits a result is in its `attrs["caveats"]`. The examples run in a clone, after:

>>> import jostle, numpy as np, pandas as pd
>>> from jostle.analysis import *
>>> table = jostle.load_predictions("data/runs/demo").query("dataset == 'facts'")  # one model
>>> panel = jostle.load_predictions("data/runs/grid24").query("dataset == 'mmlu'")  # four
>>> summary = pd.read_csv("data/released/llmbar_summary.csv")  # as `summarise` gave it for five judges
>>> scores = score_matrix(panel)
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
