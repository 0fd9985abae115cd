"""Messages and progress, on standard error. Names are never read as markup."""

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def progress_bar(endless: bool = False, hidden: bool = False) -> Progress:
    clock = TimeElapsedColumn() if endless else TimeRemainingColumn()
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), clock
    hidden = hidden or not console.is_terminal
    return Progress(
        *columns, console=console, transient=True, refresh_per_second=5, redirect_stdout=False, disable=hidden
    )
