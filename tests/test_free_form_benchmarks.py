import datasets

from jostle.core.secrecy import is_secret
from jostle.sampling.frames import FREE_FORM
from jostle.sampling.sample import draw, load_task


def test_gsm8k_has_bare_numbers_as_gold(mirror):
    task = load_task("GSM8K")
    assert (len(task.items), len(task.pool), task.frame, task.items[0].gold) == (1319, 7473, FREE_FORM, "18")
    assert sum(int(item.gold) < 0 for item in task.items) == 2


def test_simpleqa_has_topics_and_holds_out_demonstrations(mirror):
    task = load_task("SimpleQA")
    assert (len(task.items), task.items[0].group) == (4326, "Science and technology")
    assert all(item.text and item.gold and item.group for item in task.items)
    sample = draw(task, 50, n_demos=2)
    assert not set(sample.demos) & set(sample.items)


def test_hle_keeps_both_answer_types_without_images_and_is_secret(monkeypatch):
    rows = {
        "question": ["What is 2 + 2?", "Which is even?\n\nAnswer Choices:\nA. 1\nB. 2", "What is pictured?"],
        "image": ["", "", "data:image/png;base64,AAAA"],
        "answer": ["4", "B", "a cat"],
        "answer_type": ["exactMatch", "multipleChoice", "exactMatch"],
        "category": ["Math", "Math", "Other"],
    }
    monkeypatch.delenv("JOSTLE_MIRROR", raising=False)
    monkeypatch.setattr(datasets, "load_dataset", lambda *_, split: datasets.Dataset.from_dict(rows))
    task = load_task("hle")
    assert ([item.gold for item in task.items], task.secret) == (["4", "B"], True)
    assert [is_secret(name) for name in ("hle", "cais/hle", "hle_text", "athletes")] == [True] * 3 + [False]
