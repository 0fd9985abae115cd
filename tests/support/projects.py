"""Projects whose results are a play's truth."""

from dataclasses import replace

from trackapp.project.document import Document, Style
from trackapp.project.project import Project
from trackapp.values import Estimate, Patch, State
from trackapp.video.opening import open_clip


def truth(play, index, actor=0, masks=False):
    if (box := play.box(index, actor)) is None:
        return Estimate(play.box(0, actor), 0.1, State.LOST)
    return Estimate(box, 0.9, State.TRACKED, Patch.of(play.mask(index, actor)) if masks else None)


def true_project(play, path, masks=False):
    with open_clip(play.path) as clip:
        project = Project.of_clip(path, clip, Document(style=Style(masks=masks)))
    for actor in range(len(play.actors)):
        project.mark(actor + 1, 0, truth(play, 0, actor, masks))
        for index in range(1, play.length):
            project.record(index, {actor + 1: truth(play, index, actor, masks)})
    return project


def contents(project):
    """All that a user could tell apart."""
    document, targets = project.document, {}
    for id, target in document.targets.items():
        rows = target.results.rows(0, len(project.times))
        masks = [project.mask(int(mask)).full(*project.size).tobytes() for mask in rows["mask"][rows["mask"] > 0]]
        targets[id] = replace(target, results=None), rows.tobytes(), masks
    return targets, replace(document, targets={}), project.times.tolist()
