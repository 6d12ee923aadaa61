"""Stored answers: one SQLite file for each model, which several runs may share."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, replace

from jostle.core.errors import JostleError, one_line
from jostle.core.locations import cache_folder
from jostle.core.types import Answer
from jostle.inference.backend import Answers

FORMAT_VERSION = 2  # format 1 reads as it is: its answers lack tokens, adjustments and refusals
SECONDS_TO_WAIT_FOR_OTHER_RUNS = 120


class Cache:
    def __init__(self, identity: str) -> None:
        self.path = cache_folder() / "answers" / f"{identity}.sqlite"

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        # SQLite's default journal, as its write-ahead log is unsafe on a cluster's network drive.
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=SECONDS_TO_WAIT_FOR_OTHER_RUNS)) as db, db:
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT_VERSION:
                    raise JostleError(f"{self.path} has format {version}, from a newer jostle; upgrade")
                db.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer TEXT NOT NULL)")
                yield db
        except (sqlite3.Error, OSError) as error:
            raise JostleError(
                f"cannot use the cache {self.path} ({one_line(error)}); put that right, "
                "or set JOSTLE_CACHE to another folder, and run the same command to resume"
            ) from error

    def get(self, keys: Iterable[str]) -> Answers:
        if not self.path.exists():
            return {}
        with self.transaction() as db:
            wanted = [json.dumps(list(keys))]
            rows = db.execute("SELECT * FROM answers WHERE key IN (SELECT value FROM json_each(?))", wanted)
            stored = {key: Answer(**json.loads(answer)) for key, answer in rows}
        return {key: replace(answer, adjusted=tuple(answer.adjusted)) for key, answer in stored.items()}

    def put(self, answers: Answers) -> None:
        """Keep all but failures, which the next run asks again. The first answer stored stands."""
        rows = [(key, json.dumps(asdict(answer))) for key, answer in answers.items() if answer.error is None]
        with self.transaction() as db:
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            db.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", rows)
