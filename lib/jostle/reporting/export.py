"""Execute the report's notebook, and export it as a page that needs nothing else."""

import json
import os
import pickle
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from jostle.reporting.evidence import Evidence

HERE = Path(__file__).parent


def render(evidence: Evidence) -> str:
    # Not at the top: the notebook's own kernel imports this package too, and has no use for them.
    from nbconvert import HTMLExporter

    from jostle.notebooks import headless

    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "evidence.pickle").write_bytes(pickle.dumps(evidence))
        write_kernelspec(folder)
        search = os.environ.get("JUPYTER_PATH", "")
        os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [name, search]))
        try:
            executed = headless.execute(HERE / "report.ipynb", {"gathered": folder / "evidence.pickle"})
        finally:
            os.environ["JUPYTER_PATH"] = search  # Jupyter reads an empty one as unset
    exporter = HTMLExporter(
        template_name="basic", exclude_input=True, exclude_output_prompt=True, exclude_anchor_links=True
    )
    body, _ = exporter.from_notebook_node(executed)
    return (HERE / "page.html").read_text("utf-8").replace("<!-- notebook -->", body)


def write_kernelspec(folder: Path) -> None:
    """A `python3` kernel that is this interpreter, free of the user's IPython profile and working folder."""
    launch = ["-P", "-m", "ipykernel_launcher", "-f", "{connection_file}", "--ignore-cwd"]
    spec = {
        "argv": [sys.executable, *launch],
        "env": {"IPYTHONDIR": str(folder), "MPLBACKEND": "svg"},
        "display_name": "jostle",
        "language": "python",
    }
    (folder / "kernels" / "python3").mkdir(parents=True)
    (folder / "kernels" / "python3" / "kernel.json").write_text(json.dumps(spec), "utf-8")
