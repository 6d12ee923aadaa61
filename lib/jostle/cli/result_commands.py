"""The commands that take predictions."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic import TypeAdapter

from jostle.cli.app import app
from jostle.cli.flags import log_flags
from jostle.readers.log_options import LogOptions

if TYPE_CHECKING:
    import pandas as pd

Sources = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", help="Run folders, predictions tables, or lm-eval or Inspect logs."),
]
Baseline = Annotated[str | None, typer.Option(help="The configuration that the others are compared with.")]


def print_summary(summary: "pd.DataFrame", report_folder: Path | None = None) -> None:
    from jostle.reporting.headline import format_summary

    typer.echo(format_summary(summary))
    if report_folder:
        typer.echo(f"\nReport: {report_folder / 'report.html'}")


def print_json(table: "pd.DataFrame") -> None:
    rows = TypeAdapter(list[Any]).dump_python(table.to_dict("records"), mode="json")  # NaN becomes null
    typer.echo(json.dumps(rows, indent=1, allow_nan=False))


def share(meaning: str) -> Any:
    return typer.Option(metavar="SHARE", help=meaning)


@app.command()
@log_flags
def summary(
    sources: Sources,
    log_options: LogOptions,
    baseline: Baseline = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every measure, as JSON.")] = False,
) -> None:
    """Print accuracy, consistency and flips for each model and data set."""
    from jostle.reporting import headline

    table = headline.summary(*sources, baseline=baseline, **log_options.model_dump())
    if as_json:
        print_json(table)
    else:
        print_summary(table)


@app.command()
@log_flags
def report(
    sources: Sources,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for report.html and flips.csv.")],
    log_options: LogOptions,
    baseline: Baseline = None,
) -> None:
    """Write a report that opens in a browser, and a spreadsheet of the answers that changed."""
    from jostle.reporting import report_files

    print_summary(report_files.report(*sources, out=out, baseline=baseline, **log_options.model_dump()), out)


@app.command()
@log_flags
def check(
    sources: Sources,
    log_options: LogOptions,
    min_consistency: Annotated[float | None, share("Items whose answer must never change.")] = None,
    max_harmful_flips: Annotated[float | None, share("Items that one configuration may turn wrong.")] = None,
    min_accuracy: Annotated[float | None, share("The least accuracy under the baseline.")] = None,
    against: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="An earlier run to compare with. Repeatable.")
    ] = None,
    max_drop: Annotated[float | None, share("The fall allowed from the earlier run; 0 unless given.")] = None,
    max_label_share: Annotated[
        float | None, share("Answers that may be one label; 0.95 unless given.")
    ] = None,
    max_lost: Annotated[float | None, share("Items that errors may cost; 0.05 unless given.")] = None,
    baseline: Baseline = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the checks as JSON.")] = False,
) -> None:
    """Exit with 1 if a threshold is missed, a model is broken or the run is incomplete."""
    given = {name: value for name, value in locals().items() if value is not None}  # named as in Python

    from jostle.reporting import checks

    del given["sources"], given["log_options"], given["as_json"]
    found = checks.check(*sources, **given, **log_options.model_dump())
    if as_json:
        print_json(found)
    else:
        typer.echo(checks.format_checks(found))
    raise typer.Exit(0 if found["passed"].all() else 1)
