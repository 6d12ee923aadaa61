"""The report: `report.ipynb`, executed on the user's results and exported as one page."""

from pathlib import Path
from typing import Any

import pandas as pd

from jostle.core.run_folder import replacing
from jostle.reporting.evidence import gather
from jostle.reporting.export import render
from jostle.reporting.flip_list import write_csv


def report(*sources: Any, out: str | Path, baseline: str | None = None, **log_options: Any) -> pd.DataFrame:
    """Write `report.html` and `flips.csv` into the folder `out`, and return the summary.

    `sources` are run folders, predictions tables, DataFrames or other tools' logs.
    """
    evidence, flips = gather(*sources, baseline=baseline, **log_options)
    folder = Path(out).expanduser()
    with replacing(folder / "report.html") as page, replacing(folder / "flips.csv") as sheet:
        write_csv(flips, sheet)
        page.write_text(render(evidence), "utf-8")
    return evidence.summary
