"""Write a figure and the tables behind it, byte for byte the same each time."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from jostle.core.messages import FORMULA
from jostle.notebooks.narration import start_at_root
from jostle.notebooks.style import use_style


def begin() -> None:
    """Start a figure's notebook."""
    start_at_root()
    use_style()


def save(
    name: str, out: str | None, figure: Figure | None, table: pd.DataFrame, **more: pd.DataFrame
) -> None:
    """NAME.png, NAME.pdf, NAME.csv and a NAME_KEY.csv for each of `more`: in `out`, or beside ours."""
    pictures, tables = Path(out or "figures"), Path(out or "data/tables")
    tables.mkdir(parents=True, exist_ok=True)
    for stem, rows in ({name: table} | {f"{name}_{key}": rows for key, rows in more.items()}).items():
        # Rounded, since the last digits differ between processors. Adding 0 turns -0 into 0.
        plain = rows.dropna(axis="columns", how="all").infer_objects().replace(FORMULA, "'", regex=True)
        numbers = plain.select_dtypes("float").columns
        plain[numbers] = plain[numbers].round(9) + 0.0
        plain.to_csv(tables / f"{stem}.csv", index=False, float_format="%.6g", lineterminator="\n")
    if figure:
        pictures.mkdir(parents=True, exist_ok=True)
        figure.savefig(pictures / f"{name}.png", dpi=130, metadata={"Software": None})
        undated = dict.fromkeys(["CreationDate", "Creator", "Producer"])
        figure.savefig(pictures / f"{name}.pdf", metadata=undated)
