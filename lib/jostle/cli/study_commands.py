"""The commands that take a study file."""

import json
from pathlib import Path
from typing import Annotated

import typer

from jostle.cli.app import app
from jostle.cli.result_commands import end_run
from jostle.core.errors import JostleError

StudyFile = Annotated[Path, typer.Argument(metavar="STUDY.yml", help="The study file.")]


@app.command()
def run(
    study: StudyFile,
    out: Annotated[Path | None, typer.Option(help="The run folder. The same command resumes it.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the cost, and load no weights.")] = False,
    only: Annotated[
        list[str] | None, typer.Option(help="Run just this model or data set. Repeatable.")
    ] = None,
    report: Annotated[bool, typer.Option(help="Write report.html.")] = True,
) -> None:
    """Run a study, and print its headline numbers."""
    from jostle.reporting.headline import summary
    from jostle.running import pipeline

    if dry_run:
        costs = pipeline.dry_run(study, only or ())
        print(costs.to_string(index=False, formatters={"share_saved": "{:.1%}".format}, na_rep="unknown"))
        total = costs.sum(numeric_only=True)
        saved = f", {1 - total.tokens_to_compute / total.tokens:.1%} saved" if total.tokens else ""
        print(
            f"\nNeeded: {total.prompts_to_compute:,.0f} prompts, {total.tokens_to_compute:,.0f} tokens{saved}"
        )
        return
    if out is None:
        raise JostleError("--out is missing: name the run folder")
    reported = pipeline.fill(study, out, only or (), report)
    end_run(summary(out) if reported is None else reported, out if report else None, only or ())


@app.command()
def prompts(study: StudyFile) -> None:
    """Print, as JSON lines, the exact text that each model gets and the strings scored after it."""
    from jostle.running import pipeline

    for part in pipeline.parts(pipeline.load_study(study)):
        for cells in part.chunks():
            print("\n".join(map(json.dumps, part.prompt_rows(cells))))
