"""Run a notebook's cells in this process, which saves a kernel's start and its imports."""

import io
from contextlib import chdir, contextmanager
from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd

from jostle.notebooks import headless, narration


class Page:
    def __init__(self, path, parameters):
        self.notebook, self.names, self.shown = nbformat.read(path, 4), {"__name__": "notebook"}, []
        self.code = [cell for cell in self.notebook.cells if cell.cell_type == "code"]
        self.parameters = headless.checked(parameters, headless.defaults(path))

    def display(self, value):
        """Keeps the Markdown or HTML that a browser would get."""
        kinds = [kind for kind in ("_repr_markdown_", "_repr_html_") if hasattr(value, kind)]
        self.shown.append(getattr(value, kinds[0])() if kinds else repr(value))

    def draw(self):
        plt.savefig(io.BytesIO(), format="raw")
        self.shown.append(f"(figure) {plt.gcf().get_suptitle() or plt.gcf().axes[0].get_title('left')}")
        plt.close()

    def run(self, source):
        """What this code displays, not counting its last value."""
        self.shown, self.names["display"] = [], self.display
        exec(source, self.names)
        return self.shown

    def run_all(self):
        shown = []
        for cell in self.code:
            shown += self.run(cell.source)
            if "parameters" in cell.metadata.get("tags", []):
                self.names |= self.parameters
        return shown


@contextmanager
def opened(path, parameters):
    """In the notebook's own folder, as JupyterLab starts it. Its settings end with it."""
    page = Page(path, parameters)
    tables = [x for name in ("max_colwidth", "html.use_mathjax") for x in (name, pd.get_option(name))]
    with (
        chdir(path.parent),
        patch.object(narration, "display", page.display),
        patch.object(plt, "show", lambda: page.draw()),  # pyplot sets attributes on it
        plt.rc_context(),
        np.printoptions(),
        pd.option_context(*tables),
    ):
        yield page
