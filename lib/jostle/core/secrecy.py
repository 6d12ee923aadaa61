"""GPQA's authors ask that none of its items appear in plain text."""

import re


def is_secret(*names: object) -> bool:
    """Whether a name, or one of GPQA's own columns, gives it away."""
    return any(re.search(r"gpqa|^pre.?revision.?question$", str(name).strip().lower()) for name in names)
