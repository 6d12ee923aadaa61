"""Made-up answers, small enough to count by eye, and ways to read their report."""

import base64
import json
import random
import re
import string
import zlib

import pandas as pd
from bs4 import BeautifulSoup

from jostle.reporting.evidence import gather
from jostle.reporting.export import render

# Under `typos` items 0 and 1 turn wrong, item 8 turns right and item 9 goes from wrong to wrong.
ANSWERS = {"base": "ABCABCABAB", "typos": "BCCABCABCC", "polite": "BBCABCABAB"}
GOLD = "ABCABCABCA"
MARKUP = (
    "</script><script>document.title='ran'</script><img src=x> \" **bold** [a](b) $\\frac{$ {0} {{x}} 日本"
)


def answers(configs=ANSWERS, gold=GOLD, model="m", dataset="quiz", **columns):
    """One letter per item, `-` where none was read. The first configuration is the baseline."""
    rows = [
        {
            "item_id": f"q{item}",
            "config": config,
            "prediction": None if letter == "-" else letter,
            "gold": gold[item] if gold else None,
            "is_baseline": config == next(iter(configs)),
        }
        for config, letters in configs.items()
        for item, letter in enumerate(letters)
    ]
    return pd.DataFrame(rows).assign(model=model, dataset=dataset, **columns)


def page_of(*sources, **options):
    return render(gather(*sources, **options)[0])


def read(*sources, **options):
    """The report's words, with a bar after each cell of a table."""
    html = re.sub("</t[dh]>", " | ", page_of(*sources, **options))
    text = " ".join(BeautifulSoup(html, "html.parser").main.get_text().split())
    assert not re.search(r"\bnan\b|<NA>|\bNone\b(?! of|\.)", text)
    return text


def views(html):
    """The data of each item's view, by id, in the page's order."""
    rows = re.findall(r'<li data-id="([^"]*)"[^>]*data-view="([^"]*)"', html)
    return {item: json.loads(zlib.decompress(base64.b64decode(view))) for item, view in rows}


def long_prompts(n_items):
    """Random words: for each item 12 prompts of 1 to 2 kB, changed all along, and replies of 30 words."""
    rng = random.Random(0)
    lexicon = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(3000)]
    instruction, rows = rng.choices(lexicon, k=80), []
    for item in range(n_items):
        text = rng.choices(lexicon, k=rng.randint(80, 220))
        for config in range(12):
            words = [w[::-1] if config and rng.random() < 0.05 else w for w in instruction + text]
            names = {"item_id": f"q{item}", "config": f"change {config}", "is_baseline": not config}
            texts = {"text": text, "prompt": words, "reply": rng.choices(lexicon, k=30)}
            answer = "ABC"[(item + (rng.random() < 0.1)) % 3]
            rows.append(
                names
                | {k: " ".join(v) for k, v in texts.items()}
                | {"prediction": answer, "gold": "ABC"[item % 3]}
            )
    return pd.DataFrame(rows).assign(model="m", dataset="long")
