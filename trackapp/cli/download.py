"""`trackapp download`."""

from trackapp.masks.sam.weights import DESCRIPTION, PAGE, download_weights

from .console import console, progress_bar


def run_download() -> None:
    console.print(f"Getting {DESCRIPTION} from {PAGE}")
    with progress_bar() as progress:
        task = progress.add_task("Downloading", total=1)
        path = download_weights(lambda share: progress.update(task, completed=share))
    console.print(f"The best quality is ready. Its weights are in {path.parent}")
