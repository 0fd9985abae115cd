"""`trackapp eval`."""

from pathlib import Path

from trackapp.choices import Crf
from trackapp.engine.multi_tracker import MultiTracker
from trackapp.evaluation.datasets import find_sequences
from trackapp.evaluation.report import write_report
from trackapp.evaluation.scoring import mean_figures, score
from trackapp.outputs import check_outputs, whole_folder

from .console import console, progress_bar


def _line(name: str, figures: dict[str, float]) -> str:
    return f"{name:22} " + "  ".join(f"{key} {value:.3f}" for key, value in figures.items())


def run_evaluation(folder: Path, output: Path, crf: Crf, device: str, overwrite: bool) -> None:
    sequences = find_sequences(folder)
    check_outputs([output], [folder], overwrite, folders=True)
    scores = []
    with whole_folder(output) as written, progress_bar() as progress:
        for sequence in progress.track(sequences, description="Scoring"):
            scores.append(score(sequence, lambda masks: MultiTracker(masks, device, crf=crf)))
            print(_line(sequence.name, scores[-1].figures), flush=True)
        write_report(scores, written)
    print(_line(f"mean of {len(scores)}", mean_figures(scores)))
    console.print(f"Wrote the table and the plots in {output}")
