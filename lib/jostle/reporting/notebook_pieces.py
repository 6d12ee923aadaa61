"""The pieces of HTML that users' copies of the released report notebook call, as `jostle.reporting.page`."""

import base64
import io
import re
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from typing import Any

import pandas as pd
from IPython.display import HTML, display
from markupsafe import Markup
from matplotlib.figure import Figure

from jostle.reporting.page import MOST_ROWS, clipped, visible

MOST_CHARACTERS = 20_000
# A long stretch that two prompts share is collapsed, but for its start and its end, where the question is.
LONG_STRETCH = re.compile(r"(.{40,100}\s)(.{150,}\s)(.{300,})", re.DOTALL)


def joined(parts: Iterable[Any]) -> Markup:
    return Markup().join(parts)


def show(*parts: Any) -> None:
    display(HTML(visible(str(joined(parts)))))


def p(template: str, *values: Any, style: str = "") -> Markup:
    return Markup('<p class="{}">{}</p>').format(style, Markup(template).format(*values))


def heading(text: str, level: int = 3) -> Markup:
    return Markup("<h{0}>{1}</h{0}>").format(level, text)


def bullets(items: Iterable[str]) -> Markup:
    return Markup("<ul>{}</ul>").format(joined(map(Markup("<li>{}</li>").format, items)))


def collapsible(title: str, *parts: Any, shown: bool = False) -> Markup:
    template = Markup("<details{}><summary>{}</summary>{}</details>")
    return template.format(" open" if shown else "", title, joined(parts))


def table(rows: list[dict[str, Any]]) -> Markup:
    head = joined(map(Markup("<th>{}</th>").format, rows[0]))
    cells = (joined(map(Markup("<td>{}</td>").format, row.values())) for row in rows[:MOST_ROWS])
    body = joined(map(Markup("<tr>{}</tr>").format, cells))
    more = p("The first {} of {} rows.", MOST_ROWS, len(rows), style="aside") if rows[MOST_ROWS:] else ""
    return Markup('<div class="wide"><table><tr>{}</tr>{}</table></div>{}').format(head, body, more)


def picture(figure: Figure, description: str) -> Markup:
    figure.savefig(drawn := io.BytesIO(), format="svg", metadata={"Date": None})
    source = base64.b64encode(drawn.getvalue()).decode()
    return Markup('<img src="data:image/svg+xml;base64,{}" alt="{}">').format(source, description)


def side_by_side(flip: Mapping[str, Any]) -> Markup:
    """Both answers of one flip, each over its prompt, with the differences marked."""
    prompts = [flip["baseline_prompt"], flip["prompt"]]
    marked = _marked(*prompts) if all(isinstance(prompt, str) for prompt in prompts) else ["", ""]
    sides = []
    for title, prefix, prompt in zip(["Baseline", flip["change"]], ["baseline_", ""], marked, strict=True):
        answer, reply = flip[prefix + "answer"], flip[prefix + "reply"]
        parts: list[str] = [heading(title, 5), p("Answer: <b>{}</b>", clipped(answer, 500))]
        if pd.notna(reply) and reply != answer:
            parts.append(p("Reply: {}", clipped(reply, 600), style="reply"))
        parts.append(Markup('<div class="asked">{}</div>').format(prompt) if prompt else "")
        sides.append(Markup("<div>{}</div>").format(joined(parts)))
    return Markup('<div class="sides">{}</div>').format(joined(sides))


def _marked(*prompts: str) -> list[Any]:
    words = [re.findall(r"\S+ ?|\s", clipped(prompt, MOST_CHARACTERS)) for prompt in prompts]
    sides = [Markup(), Markup()]
    for action, *ends in SequenceMatcher(None, words[0], words[1], autojunk=False).get_opcodes():
        for side in (0, 1):
            text = "".join(words[side][ends[2 * side] : ends[2 * side + 1]])
            if action != "equal":
                sides[side] += Markup("<mark>{}</mark>").format(text.replace("\t", "⇥\t")) if text else ""
            elif cut := LONG_STRETCH.fullmatch(text):
                middle = collapsible(f"{len(cut[2]):,} more characters, the same in both", cut[2])
                sides[side] += joined([cut[1], middle, cut[3]])
            else:
                sides[side] += text
    return sides
