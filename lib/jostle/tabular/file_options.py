"""What a user can say about any file. Each field is also a command-line flag."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field

from jostle.core.schema import Schema


def _split_commas(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(_split_commas)]


class FileOptions(Schema):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    sheet: str | None = Field(None, description="The sheet of an xlsx file to read.")
    encoding: str | None = Field(None, description="A text file's encoding, such as cp1251.")

    @classmethod
    def of(cls, given: "Self | dict[str, Any] | None") -> Self:
        return cls.parse(given or {})
