"""What a user can say about a table or a log. Each field is also a command-line flag."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from jostle.tabular.file_options import FileOptions, Names


def _split_pairs(value: object) -> object:
    if not isinstance(value, str):
        return value
    return {ours.strip(): theirs for ours, _, theirs in (pair.partition("=") for pair in value.split(","))}


class LogOptions(FileOptions):
    """How to read predictions tables and other tools' logs."""

    table_columns: Annotated[dict[str, str], BeforeValidator(_split_pairs)] | None = Field(
        None, description="A predictions table's own column names: prediction=output,item_id=qid."
    )
    id_field: str | None = Field(None, description="The field of a log that identifies an item.")
    choices_field: Names | None = Field(None, description="The field or fields of a log with the options.")
    filter: str | None = Field(None, description="The lm-eval filter to read; the first unless given.")
    metric: str | None = Field(None, description="The lm-eval metric or Inspect scorer to read.")
    runs_as: Literal["configs", "models"] | None = Field(
        None, description="Compare logs or run folders as configs of one model, or as separate models."
    )
    dataset_name: str | None = Field(None, description="Treat all logs or runs as one data set, so named.")
