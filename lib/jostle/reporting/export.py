"""Fill the report's template, `page.html`. The result is a page that needs nothing else."""

from pathlib import Path

import jinja2
import pandas as pd

from jostle.analysis.uncertainty import FEW_ITEMS
from jostle.core.messages import listing
from jostle.reporting import caveats, changes, findings, page
from jostle.reporting.evidence import Evidence
from jostle.reporting.harm_figure import harm_figure

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("jostle.reporting", ""), extensions=["jinja2.ext.do"],
    autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True,
)  # fmt: skip
TEMPLATES.tests["known"] = pd.notna
TEMPLATES.filters.update(
    distinct=lambda x: sorted(set(x)), stem=lambda x: Path(x).stem, ranking=findings.ranking
)
TEMPLATES.globals.update(page=page, caveats=caveats, changes=changes, findings=findings, FEW_ITEMS=FEW_ITEMS)
TEMPLATES.globals.update(estimate=page.estimate, count=page.count, listing=listing, harm_figure=harm_figure)


def render(evidence: Evidence) -> str:
    return page.visible(TEMPLATES.get_template("page.html").render(evidence=evidence, cases=evidence.cases))
