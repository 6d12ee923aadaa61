"""Jostle the prompt, and see whether the answer holds.

>>> import jostle, tempfile
>>> out = tempfile.mkdtemp()
"""

from typing import Any

import lazy_loader

from jostle.core import aliases

# Each verb is imported on first use, so that it pays only for the libraries that it needs.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
aliases.install()


def __getattr__(name: str) -> Any:
    return _load(name) if name in __all__ else aliases.find(__name__, name)
