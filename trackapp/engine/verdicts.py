"""Remembers between runs what was found out about a GPU, for as long as the card and the software stay the same."""

import hashlib
import json
import platform
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

from trackapp.errors import OutputError
from trackapp.outputs import whole_file

_PACKAGES = ("trackapp", "cupy", "onnxruntime", "nvidia", "cuda", "numba")


def folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("trackapp", appauthor=False)


def _software() -> list[str]:
    named = ((package.name or "", package) for package in distributions())
    versions = sorted(f"{name} {package.version}" for name, package in named if name.lower().startswith(_PACKAGES))
    # A checkout's code changes with no new version.
    return [*versions, str(max(path.stat().st_mtime for path in Path(__file__).parents[1].rglob("*.py")))]


class Verdicts:
    """Answers by question. A file that cannot be read or written costs only the time to find them again."""

    def __init__(self, card: str) -> None:
        # Machines may share a home, so each has a file of its own.
        self._path = folder() / f"gpu-{hashlib.sha256(f'{platform.node()} {card}'.encode()).hexdigest()[:16]}.json"
        self._software, self._answers = _software(), dict[str, str]()
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            saved = json.loads(self._path.read_text("utf-8"))
            if saved["software"] == self._software:
                self._answers = {question: str(answer) for question, answer in saved["answers"].items()}

    def get(self, question: str) -> str | None:
        return self._answers.get(question)

    def keep(self, question: str, answer: str) -> str:
        self._answers[question] = answer
        self._save()
        return answer

    def forget(self) -> None:
        self._answers = {}
        self._save()

    def _save(self) -> None:
        with suppress(OSError, OutputError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(self._path) as written:
                written.write_text(json.dumps({"software": self._software, "answers": self._answers}), "utf-8")
