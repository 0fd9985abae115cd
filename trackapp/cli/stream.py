"""Standard output, for rows that another program reads as they come."""

import errno
import io
import os
from collections.abc import Callable

import typer


class RowStream(io.TextIOBase):
    """Once the reader has gone, as `head` does, it calls `gone` and drops what follows."""

    def __init__(self, gone: Callable[[], None]) -> None:
        self._out, self._gone = typer.get_text_stream("stdout", encoding="utf-8"), gone
        self._waiting: list[str] = []
        self.is_unread = False

    def write(self, text: str) -> int:
        self._waiting.append(text)
        return len(text)

    def flush(self) -> None:
        text, self._waiting = "".join(self._waiting), []
        try:
            self._out.write(text)
            self._out.flush()
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._out.fileno())
            self.is_unread = True
            self._gone()
