"""Pieces of HTML. Only templates are markup: every value put into one is escaped."""

import base64
import io
import re
from collections.abc import Callable, Iterable, Mapping
from difflib import SequenceMatcher
from typing import Any

import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from jostle.analysis.uncertainty import FEW_ITEMS
from jostle.core.messages import format_interval

MOST_ROWS = 200
MOST_CHARACTERS = 20_000
# A long stretch that two prompts share is collapsed, but for its start and its end, where the question is.
LONG_STRETCH = re.compile(r"(.{40,100}\s)(.{150,}\s)(.{300,})", re.DOTALL)
HIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def visible(text: str) -> str:
    """Control characters spelled out, so that they neither hide nor reorder the text around them."""
    return HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)


def clipped(text: Any, most: int) -> str:
    text = str(text)
    return text if len(text) <= most else f"{text[: most // 2]} […] {text[-most // 2 :]}"


def joined(parts: Iterable[Any]) -> Markup:
    return Markup().join(parts)


def show(*parts: Any) -> None:
    """For a notebook. The report itself never loads IPython."""
    from IPython.display import HTML, display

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


def count(n: float, noun: str = "") -> str:
    return f"{round(n):,} {noun}{'' if n == 1 else 's'}" if noun else f"{round(n):,}"


def span(low: float, high: float) -> str:
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"


def percent(share: float) -> str:
    """Never rounded to none or all."""
    gap = min(share, 1 - share)
    return f"{share:.{2 if 1e-9 < gap < 0.001 else 1 if 1e-9 < gap < 0.01 else 0}%}"


def points(difference: float) -> str:
    return f"{round(100 * difference, 1):+g}" if round(100 * difference, 1) else "0"


def estimate(row: Mapping[str, float], name: str, written: Callable[[float], str] = percent) -> Markup:
    """A value in bold, then its interval if it has one. `written` formats each number."""
    bold, grey = Markup("<b>{}</b>"), Markup('<span class="interval">{}</span>').format
    return Markup(format_interval(row, name, written, bold + " " + grey("({} to {})"), bold, grey("–")))


def difference(row: dict[str, float], name: str, n_differing: int) -> Markup:
    """In points. A bootstrap over few differing items gives too narrow an interval, so that is left out."""
    return estimate(row if n_differing >= FEW_ITEMS else row | {f"{name}_low": float("nan")}, name, points)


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
        if pd.notna(rule := flip.get(prefix + "rule")):
            parts.append(p("Read by: {}", clipped(rule, 200), style="aside"))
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
