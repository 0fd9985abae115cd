"""The masks that rows name by id. They wait in memory, packed, until they are saved."""

from collections.abc import Callable, Iterable
from threading import Lock

from trackapp.values import Patch

from . import codec


class Masks:
    """Any thread may call it."""

    def __init__(
        self, frame_size: tuple[int, int], next_id: int = 1, saved: Callable[[int], Patch | None] = lambda id: None
    ) -> None:
        """`saved` reads a mask that is not in memory."""
        self.frame_size, self.next_id, self._saved = frame_size, next_id, saved
        self._packed: dict[int, codec.PackedMask] = {}
        self._lock = Lock()

    def add(self, mask: Patch | None) -> int:
        """Its id, which is 0 for None."""
        if mask is None:
            return 0
        packed = codec.pack_mask(mask)
        with self._lock:
            id, self.next_id = self.next_id, self.next_id + 1
            self._packed[id] = packed
        return id

    def __getitem__(self, id: int) -> Patch | None:
        if not id:
            return None
        packed = self._packed.get(id)
        return codec.unpack_mask(packed, self.frame_size) if packed else self._saved(id)

    def in_memory(self) -> dict[int, codec.PackedMask]:
        with self._lock:
            return dict(self._packed)

    def release(self, ids: Iterable[int]) -> None:
        with self._lock:
            for id in ids:
                self._packed.pop(id, None)
