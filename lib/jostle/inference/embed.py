"""Sentence embeddings, which analysis takes as a plain array."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from tqdm.auto import tqdm

from jostle.core.errors import JostleError, log, one_line, require
from jostle.core.locations import cache_folder
from jostle.core.seeding import digest

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOKENS = 256  # the limit that this model's authors set
BATCH = 32


def embed(texts: Iterable[str], model: str = MODEL) -> np.ndarray:
    """One unit-length row per text: the mean of its token vectors. A cached result needs no torch."""
    texts = list(texts)
    if not texts or not all(isinstance(text, str) for text in texts):
        raise JostleError("embed needs one or more texts, each a string")
    distinct = sorted(set(texts), key=lambda text: (len(text), text))  # like lengths waste little padding
    path = cache_folder() / "embeddings" / f"{digest(model, MAX_TOKENS, distinct)}.npy"
    if not path.exists():
        vectors = _encode(distinct, model)
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as partial:
            np.save(partial, vectors)
        Path(partial.name).replace(path)
    row = {text: number for number, text in enumerate(distinct)}
    return np.load(path)[[row[text] for text in texts]]


def _encode(texts: list[str], model: str) -> np.ndarray:
    torch, transformers = require("torch", "local"), require("transformers", "local")
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(model)
        encoder = transformers.AutoModel.from_pretrained(model).eval()
    except (OSError, ValueError) as error:
        raise JostleError(f"cannot load the embedding model {model!r}: {one_line(error)}") from error
    parts, cut = [], 0
    for start in tqdm(range(0, len(texts), BATCH), desc="embedding", unit="batch", disable=None):
        batch = tokenizer(
            texts[start : start + BATCH], padding=True, truncation=True, max_length=MAX_TOKENS,
            return_tensors="pt",
        )  # fmt: skip
        cut += sum(bool(encoding.overflowing) for encoding in batch.encodings)
        with torch.inference_mode():
            total = (encoder(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1)
        parts.append(torch.nn.functional.normalize(total.float(), dim=1).numpy())
    if cut:
        log.warning(f"{cut} of {len(texts)} texts are embedded by their first {MAX_TOKENS} tokens only")
    return np.concatenate(parts)
