"""What a user can say about a file of items. Each field is also a command-line flag."""

from typing import Literal

from pydantic import Field

from jostle.tabular.file_options import FileOptions, Names


class Columns(FileOptions):
    """How to read a file of items. Whatever is left unset is recognised from the file."""

    text: str | None = Field(None, description="The column with the question, or the text to classify.")
    context: Names | None = Field(None, description="Columns to put before the text, such as a passage.")
    choices: Names | None = Field(None, description="One column of lists, or a column per option: A,B,C.")
    gold: str | None = Field(None, description="The column with the right answer.")
    id: str | None = Field(None, description="The column with each item's own id.")
    group: str | None = Field(None, description="The column with each item's subject.")
    rewordings: Names | None = Field(None, description="Columns with other wordings of the text.")
    separator: str | None = Field(None, description="What separates options that share one cell.")
    gold_as: Literal["letter", "index", "text"] | None = Field(
        None, description="How the right answer names an option: letter, index or text."
    )
    index_base: int | None = Field(None, ge=0, le=1, description="The index of the first option: 0 or 1.")
    classes: Names | None = Field(None, description="The classes to choose from: negative,positive.")
    kind: Literal["classification", "free-form"] | None = Field(
        None, description="What items without options are: classification or free-form."
    )
    hub_config: str | None = Field(None, description="A hub data set's configuration.")
    split: str | None = Field(None, description="A hub data set's split; test unless given.")
    candidates: Names | None = Field(None, description="The two columns that a judge's template compares.")
    passages: str | None = Field(None, description="The column with a template's list of passages.")
