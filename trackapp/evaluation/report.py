"""Writes scores as a table, and as success and precision plots."""

import csv
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from trackapp.export.csv import as_text

from .metrics import DISTANCES, OVERLAPS
from .scoring import Score


def _plot(path: Path, thresholds: np.ndarray, curves: list[np.ndarray], axis: str, title: str) -> None:
    figure = Figure((6, 4.5), 150, layout="constrained")
    axes = figure.subplots()
    axes.plot(thresholds, np.transpose(curves), color="0.85", linewidth=0.6)[0].set_label("each sequence")
    axes.plot(thresholds, np.mean(curves, 0), color="#0891b2", linewidth=2.5, label="mean")
    axes.set(xlabel=axis, ylabel="Share of frames", title=title, xlim=thresholds[[0, -1]], ylim=(0, 1.01))
    axes.legend()
    figure.savefig(path)


def write_report(scores: list[Score], folder: Path) -> None:
    with (folder / "scores.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ([as_text(score.name), *(f"{value:.4f}" for value in score.figures.values())] for score in scores)
        csv.writer(file).writerows([["sequence", *scores[0].figures], *rows])
    success = [score.success for score in scores]
    _plot(folder / "success.png", OVERLAPS, success, "Overlap above", f"Success: AUC {np.mean(success):.3f}")
    if precision := [score.precision for score in scores if score.precision is not None]:
        title = f"Precision: {np.mean(precision, 0)[20]:.3f} at 20 pixels"
        _plot(folder / "precision.png", DISTANCES, precision, "Centre within, in pixels", title)
