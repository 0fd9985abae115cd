"""`trackapp eval`."""

from pathlib import Path

from trackapp.choices import Crf
from trackapp.engine.engine import Engine
from trackapp.evaluation.datasets import find_sequences
from trackapp.evaluation.report import write_report
from trackapp.evaluation.scoring import mean_figures, score
from trackapp.outputs import Outputs, Wanted, explained

from .console import console, progress_bar


def _line(name: str, figures: dict[str, float]) -> str:
    return f"{name:22} " + "  ".join(f"{key} {value:.3f}" for key, value in figures.items())


def run_evaluation(folder: Path, output: Path, crf: Crf, device: str, overwrite: bool) -> None:
    sequences = find_sequences(folder)
    engine, scores = Engine(device), []
    with Outputs([Wanted(output, is_folder=True)], [folder], overwrite) as outputs, progress_bar() as progress:
        for sequence in progress.track(sequences, description="Scoring"):
            scores.append(score(sequence, lambda masks: engine.tracker(masks, crf)))
            print(_line(sequence.name, scores[-1].figures), flush=True)
        with explained(output):
            write_report(scores, outputs.begin(output))
        outputs.commit()
    print(_line(f"mean of {len(scores)}", mean_figures(scores)))
    console.print(f"Wrote the table and the plots in {output}")
