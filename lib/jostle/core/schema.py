"""Validation whose every complaint is one line, with the nearest right name."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from jostle.core.errors import JostleError, unknown

Count = Annotated[int, Field(strict=True, ge=0)]
Name = Annotated[str, Field(min_length=1)]
Positive = Annotated[int, Field(strict=True, ge=1)]


def one_of(names: Iterable[str]) -> AfterValidator:
    known = list(names)

    def check(value: str) -> str:
        if value not in known:
            raise unknown("value", value, known)
        return value

    return AfterValidator(check)


class Schema(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            for key in values:
                if key not in cls.model_fields:
                    raise unknown("key", key, cls.model_fields)
        return values

    @classmethod
    def parse(cls, values: Any) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise JostleError(describe(error)) from None


def describe(error: ValidationError) -> str:
    first = error.errors()[0]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
    if first["type"] == "value_error":
        problem = str(first["ctx"]["error"])
    elif first["type"] == "missing":
        problem = "this key is required"
    else:
        problem = f"{first['msg'][0].lower()}{first['msg'][1:]}, not {first['input']!r:.60}"
    return f"{place}: {problem}" if place else problem


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]
