"""The outputs of one run, which replace earlier files together or not at all."""

import shutil
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from trackapp.errors import OutputError, TrackappError

from . import folders
from .claims import check_name, check_not_locked, reserved
from .names import beside, explained, stand_in_for


class Wanted(NamedTuple):
    path: Path
    is_folder: bool = False


@dataclass
class _Output:
    path: Path  # as the user gave it
    target: Path  # with links followed
    is_folder: bool
    is_device: bool  # such as a pipe, which can only be written to
    replaces: bool = False
    ours: folders.Listing = field(default_factory=dict)
    written: Path | None = None


class Outputs:
    """Making it checks and reserves the outputs, so do that before the work starts. Leaving it uncommitted aborts."""

    def __init__(
        self, wanted: Iterable[Wanted], inputs: Iterable[Path], overwrite: bool, keep_partial: bool = False
    ) -> None:
        """With `keep_partial` the outputs are useful even if cut short, so new files are written in place."""
        self._overwrite, self._keep_partial = overwrite, keep_partial
        self._outputs: dict[Path, _Output] = {}
        self.finished: list[Path] = []  # those that stand under their own names
        self.partial: list[Path] = []  # after an abort: the files that stay beside those that they did not replace
        with ExitStack() as held:
            taken = list(inputs)
            for path, is_folder in wanted:
                check_name(path, is_folder, taken)
                taken.append(path)
                is_device = path.exists() and not (path.is_file() or path.is_dir())
                if not is_device:
                    held.enter_context(reserved(path))
                self._outputs[path] = output = _Output(path, path.resolve(), is_folder, is_device)
                self._inspect(output)
            self._held = held.pop_all()

    def _inspect(self, output: _Output) -> None:
        path = output.path
        with explained(path):
            output.replaces = path.exists() and not (output.is_folder and not any(path.iterdir()))
            if output.replaces and not self._overwrite:
                raise OutputError(f"{path} already exists: choose another name, or pass --overwrite")
            if output.is_folder:
                output.ours = folders.our_files(path)
            elif path.is_file():
                check_not_locked(path)

    def begin(self, path: Path) -> Path:
        """Where to write that output: an empty file or folder, or the name of a new file."""
        output = self._outputs[path]
        with explained(path):
            if output.is_device:
                return path
            if self._keep_partial and not (output.is_folder or output.target.exists()):
                output.written = output.target
                return path
            output.written = stand_in_for(output.target, output.is_folder)
            return output.written

    def _staged(self) -> list[_Output]:
        return [output for output in self._outputs.values() if output.written not in (None, output.target)]

    def commit(self) -> None:
        """Call it once every output is closed."""
        self._install(self._staged())
        self.finished = list(self._outputs)
        for output in self._outputs.values():
            output.written = None

    def _install(self, outputs: list[_Output]) -> None:
        earlier: list[tuple[_Output, Path]] = []
        with ExitStack() as undo:
            for output in outputs:
                written, target = output.written, output.target
                assert written
                with explained(output.path):
                    if output.is_folder:
                        folders.write_manifest(written)
                    elif target.exists() and not self._overwrite:
                        raise OutputError(f"cannot write {output.path}: another program has made it meanwhile")
                    # The last file needs no way back, so a lone one is replaced in a single step.
                    if target.exists() and (output.is_folder or output is not outputs[-1]):
                        earlier.append((output, target.replace(beside(target, "earlier"))))
                        undo.callback(earlier[-1][1].replace, target)
                    written.replace(target)
                    undo.callback(target.replace, written)
            undo.pop_all()
        for output in outputs:
            output.written = None
        for output, old in earlier:
            with explained(old):
                folders.retire(old, output.ours, output.target) if output.is_folder else old.unlink()

    def _abort(self) -> None:
        for output in self._outputs.values():
            if not (written := output.written) or not written.exists():
                continue
            empty = not any(written.iterdir()) if output.is_folder else not written.stat().st_size
            if empty or not self._keep_partial:
                shutil.rmtree(written, ignore_errors=True) if output.is_folder else written.unlink()
                continue
            if output.is_folder and not output.replaces:
                with suppress(OutputError):  # it then stays as a partial one
                    self._install([output])
            if output.written in (None, output.target):
                self.finished.append(output.path)
            else:
                self.partial.append(written)
            output.written = None

    def close(self) -> None:
        with self._held:
            self._abort()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        if self.partial and isinstance(error, TrackappError) and self.describe_partial() not in str(error):
            raise type(error)(f"{error}; {self.describe_partial()}") from error

    def describe_partial(self) -> str:
        return f"no earlier file was replaced, and what was done is in {', '.join(map(str, self.partial))}"
