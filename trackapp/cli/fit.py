"""`trackapp fit`."""

from pathlib import Path
from typing import Annotated

import typer

from trackapp.errors import InputError
from trackapp.measure.quantities import Curve, Quantity


def fit_command(
    project: Annotated[Path, typer.Argument(metavar="FILE.track")],
    quantity: Annotated[Quantity, typer.Option(help="What to fit against time.")] = Quantity.POSITION,
    curve: Annotated[Curve, typer.Option(help="What to fit to it.")] = Curve.PARABOLA,
    target: Annotated[int | None, typer.Option(metavar="N", help="The target's number. By default, the first.")] = None,
    to: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help="Another target: one for a distance or a direction, and two for a joint angle."),
    ] = None,
    first: Annotated[int, typer.Option(min=0, metavar="FRAME", help="The first frame to fit.")] = 0,
    last: Annotated[int | None, typer.Option(min=0, metavar="FRAME", help="The last frame to fit.")] = None,
) -> None:
    """Fit a curve to a target's measured points, in the project's units, and print its terms with standard errors."""
    from trackapp.measure.fits import fit
    from trackapp.measure.meter import Meter
    from trackapp.measure.series import series_of
    from trackapp.project.project import Project

    with Project.open(project, writable=False) as opened:
        meter = Meter.of(opened)
    id, start = next(iter(meter.document.targets), 1) if target is None else target, meter.frames.start
    if unknown := [each for each in (id, *(to or ())) if each not in meter.document.targets]:
        raise InputError(f"{project} has no target {unknown[0]}")
    chosen = slice(max(first - start, 0), None if last is None else max(last + 1 - start, 0))
    fits = [fit(series, meter.times, curve, chosen) for series in series_of(meter, quantity, id, to or ())]
    typer.echo("\n".join([*map(str, fits), f"({fits[0].extent})"]))
