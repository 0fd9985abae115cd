"""One line that says what the user can do next."""

from trackapp.gui.model import Model, Tool
from trackapp.project.results import MISSING, STALE

_TOOLS = {
    Tool.ADD: "Click the new target, or drag a box around it. Esc cancels.",
    Tool.SCALE: "Drag along something whose length you know, in the plane of the motion.",
    Tool.ORIGIN: "Click where x and y are to be zero.",
}


def hint(model: Model) -> str:
    is_hidden_whole = model.preview and model.preview.scene.is_hidden_whole
    return ("This frame will be hidden whole. " if is_hidden_whole else "") + _advice(model)


def _advice(model: Model) -> str:
    if model.tool in _TOOLS:
        return _TOOLS[model.tool]
    targets, clip = model.document.targets, model.clip
    if not targets:
        return "Click an object, or drag a box around it. The wheel steps between a part and the whole."
    if target := targets.get(model.receiver or 0):
        more = "A says that it is absent; N adds" if clip else "N adds"
        if clip and target.results[clip.index]["state"] == STALE:
            return f"A correction has outdated “{target.name}” here: T tracks it again, or click it to place it."
        problem = "may be something else" if model.receiver in model.boxes() else "has no box"
        return f"“{target.name}” {problem} here: click it or drag a box to place it. {more} a new target."
    if model.selected and clip and any(MISSING[t.results[clip.span.stop - 1]["state"]] for t in targets.values()):
        return "Space plays and tracks; T tracks at full speed. Shift-click adds a part; right-click removes one."
    if model.selected:
        return "Drag the box, or Ctrl-click the right object. Shift-click adds a part; right-click removes one."
    return "Click a target to correct it, or another object to add it."
