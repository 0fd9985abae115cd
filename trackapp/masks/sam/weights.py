"""Finds, checks and downloads SAM's weights, which are not part of the package."""

import hashlib
import io
import os
from collections.abc import Callable
from pathlib import Path

from trackapp.errors import WeightsError

REPOSITORY, REVISION = "facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5"
FILE, SIZE = "model.safetensors", 155_908_064
SHA256 = "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"
PAGE = f"https://huggingface.co/{REPOSITORY}"
DESCRIPTION = f"SAM 2.1 tiny ({SIZE / 1e6:.0f} MB)"
FOLDER_VARIABLE = "TRACKAPP_WEIGHTS"

Folder = str | os.PathLike[str] | None


def find_weights(folder: Folder = None) -> Path:
    """In that folder, else in the one that the environment names, else in the hub's cache. It uses no network."""
    if folder := folder or os.environ.get(FOLDER_VARIABLE):
        if not (path := Path(folder).expanduser() / FILE).is_file():
            raise WeightsError(f"there is no {FILE} in {folder}: save it there from {PAGE}")
        return path
    if cached := _cached():
        return cached
    raise WeightsError(f"the best quality needs {DESCRIPTION}: run `trackapp download`, or name a folder that holds it")


def _cached() -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(REPOSITORY, FILE, revision=REVISION)
    return Path(found) if isinstance(found, str) else None


def read_weights(path: Path) -> bytes:
    """The graphs name their weights by place in the file, so no other file will do."""
    try:
        with path.open("rb") as file:
            content = file.read(SIZE + 1)
    except OSError as error:
        raise WeightsError(f"cannot read {path}: {error.strerror}") from error
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise WeightsError(
            f"{path} is damaged, or is not {DESCRIPTION}: run `trackapp download`, or replace it from {PAGE}"
        )
    return content


def _is_intact(path: Path) -> bool:
    try:
        read_weights(path)
    except WeightsError:
        return False
    return True


def download_weights(progress: Callable[[float], object] = lambda share: None) -> Path:
    """Fetch the best quality's weights into the Hugging Face cache, unless they are there. Returns their file.

    `progress` is told the share that is done, and can cancel by raising.
    """
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HTTPError
    from tqdm import tqdm

    class Progress(tqdm):
        def __init__(self, initial: int = 0, **_: object) -> None:
            super().__init__(initial=initial, file=io.StringIO(), bar_format=" ")

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(min(self.n / SIZE, 1))

    if (cached := _cached()) and _is_intact(cached):
        return cached
    try:
        path = Path(
            hf_hub_download(REPOSITORY, FILE, revision=REVISION, force_download=bool(cached), tqdm_class=Progress)
        )
    except (HTTPError, OSError, ValueError) as error:
        is_local = isinstance(error, OSError) and error.errno and error.filename
        cause = str(error) if is_local else "check that you are online, and that the disk has room"
        raise WeightsError(
            f"cannot download {DESCRIPTION}: {cause}; or save {FILE} from {PAGE} in a folder, and name that folder"
        ) from error
    read_weights(path)
    return path
