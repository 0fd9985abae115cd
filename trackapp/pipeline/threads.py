"""Stages that overlap, behind bounded queues. A stage's error is raised again in its caller."""

from collections import deque
from collections.abc import Callable, Iterator
from threading import Condition, Thread
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


class Channel(Generic[_Item]):
    """A queue that either end can close."""

    def __init__(self, depth: int) -> None:
        self._items: deque[_Item] = deque()
        self._depth, self._changed, self._closed = depth, Condition(), False

    def put(self, item: _Item) -> bool:
        """Wait for room. False once it is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or len(self._items) < self._depth)
            if not self._closed:
                self._items.append(item)
                self._changed.notify_all()
            return not self._closed

    def replace(self, item: _Item) -> None:
        """Put an item in place of any that wait."""
        with self._changed:
            if not self._closed:
                self._items.clear()
                self.put(item)

    def take(self, most: int = 1) -> list[_Item]:
        """Wait for an item, and take up to `most`. None are left once it is closed and drained."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._items)
            self._changed.notify_all()
            return [self._items.popleft() for _ in range(min(most, len(self._items)))]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()


class Producer(Generic[_Item]):
    """Runs an iterator ahead, on a thread of its own."""

    def __init__(self, items: Iterator[_Item], depth: int, then: Callable[[], None] = lambda: None) -> None:
        """`then` runs last, on that thread."""
        self._channel: Channel[_Item] = Channel(depth)
        self._error: BaseException | None = None
        self._thread = Thread(target=self._run, args=(items, then), name="reader", daemon=True)
        self._thread.start()

    def _run(self, items: Iterator[_Item], then: Callable[[], None]) -> None:
        try:
            for item in items:
                if not self._channel.put(item):
                    break
        except BaseException as error:
            self._error = error
        finally:
            self._channel.close()
            then()

    def batches(self, most: int) -> Iterator[list[_Item]]:
        """Each time, all that is waiting, up to `most`."""
        while batch := self._channel.take(most):
            yield batch
        if self._error:
            raise self._error

    def stop(self, patience: float | None = None) -> None:
        self._channel.close()
        self._thread.join(patience)


class Consumer(Generic[_Item]):
    """Calls `handle` for each item, in order, on a thread of its own."""

    def __init__(self, handle: Callable[[_Item], object], depth: int, name: str) -> None:
        self._channel: Channel[_Item] = Channel(depth)
        self._error: BaseException | None = None
        self._thread = Thread(target=self._run, args=(handle,), name=name, daemon=True)
        self._thread.start()

    def _run(self, handle: Callable[[_Item], object]) -> None:
        try:
            while batch := self._channel.take():
                handle(batch.pop())
        except BaseException as error:
            self._error = error
            self._channel.close()

    def put(self, item: _Item) -> None:
        if not self._channel.put(item):
            self.close()

    def replace(self, item: _Item) -> None:
        """For work of which only the newest matters."""
        self._channel.replace(item)

    def close(self, patience: float | None = None) -> None:
        """Finish what waits."""
        self._channel.close()
        self._thread.join(patience)
        error, self._error = self._error, None
        if error:
            raise error
