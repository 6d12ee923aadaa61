"""A study from its YAML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from jostle.core.errors import JostleError, SourceError, one_line
from jostle.core.schema import as_list
from jostle.running.study import Study
from jostle.sampling.sample import builtin_name

MAX_FILE_BYTES = 1_000_000


class StudyLoader(yaml.SafeLoader):
    """YAML would let a repeated key overwrite the first in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> Any:
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise JostleError(f"is over the limit of {MAX_FILE_BYTES:,} bytes for a study file")
    try:
        return yaml.load(path.read_bytes(), StudyLoader)
    except OSError as error:
        raise JostleError(error.strerror) from None
    except RecursionError:
        raise JostleError("is nested too deeply") from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise JostleError(f"{line}{error.problem}") from None
    except yaml.YAMLError as error:
        raise JostleError(f"is not UTF-8 or UTF-16 text ({one_line(error)})") from None
    except ValueError as error:  # such as a date that does not exist
        raise JostleError(f"{error}; put text in quotes") from None


def with_paths_from(folder: Path, entry: Any) -> Any:
    """An entry whose name is a file beside the study means that file, wherever the command runs."""
    fields = entry if isinstance(entry, Mapping) else {"name": entry}
    name = fields.get("name")
    if isinstance(name, str) and not builtin_name(name) and (folder / name).is_file():
        return {**fields, "name": str(folder / name)}
    return entry


def load_study(source: Study | Mapping[str, Any] | str | Path) -> Study:
    """A validated study, from a YAML file or a dictionary with the same keys.

    >>> len(jostle.load_study("data/studies/demo.yml").configs)
    24
    """
    if isinstance(source, Study | Mapping):
        return Study.parse(source)
    path = Path(source)
    try:
        values = read_yaml(path)
        if not isinstance(values, dict):
            raise JostleError("expected keys such as models: and datasets:")
        if "datasets" in values:
            values["datasets"] = [
                with_paths_from(path.parent, entry) for entry in as_list(values["datasets"])
            ]
        return Study.parse(values)
    except JostleError as error:
        raise SourceError(f"{path}: {error}") from None
