"""One line that says what the user can do next."""

from trackapp.gui.model import Model, Tool
from trackapp.project.results import MISSING, STALE

_TOOLS = {
    Tool.ADD: "Click the new target, or drag a box around it. Esc cancels.",
    Tool.SCALE: "Drag along something whose length you know, in the plane of the motion.",
    Tool.ORIGIN: "Click where x and y are to be zero.",
    Tool.STEP: "Click the target's centre, and the next frame comes. With none selected, a new one begins. Esc ends.",
    Tool.PIN: "Type a text or choose a picture, and then click where it is to sit. Esc ends.",
    Tool.BRUSH: "Paint what the mask lacks. The wheel sets the width, and E takes the eraser. Esc ends.",
    Tool.ERASER: "Paint over what the mask should lose. The wheel sets the width, and W takes the brush. Esc ends.",
}


def hint(model: Model) -> str:
    is_hidden_whole = model.preview and model.preview.scene.is_hidden_whole
    return ("This frame will be hidden whole. " if is_hidden_whole else "") + _advice(model)


def _advice(model: Model) -> str:
    if model.tool in _TOOLS:
        return _TOOLS[model.tool]
    document, clip = model.document, model.clip
    targets = document.targets
    if model.preview and model.preview.is_warped:
        return "This is the stabilised picture. Pause, and point at it, to see and correct the frame itself."
    if not targets:
        return "Click an object, or drag a box around it. The wheel steps between a part and the whole."
    if target := targets.get(model.receiver or 0):
        name = document.names[model.receiver or 0]
        more = "Press A to mark it as absent, or N to add" if clip else "Press N to add"
        if clip and target.results[clip.index]["state"] == STALE:
            return f"A correction has outdated “{name}” here: T tracks it again, or click it to place it."
        problem = "may be something else" if model.receiver in model.boxes() else "has no box"
        return f"“{name}” {problem} here: click it or drag a box to place it. {more} a new target."
    if model.selected and clip and any(MISSING[t.results[clip.span.stop - 1]["state"]] for t in targets.values()):
        return "Space plays and tracks; T tracks at full speed. Right-click a target for more."
    if model.selected:
        return "Drag the box, or Ctrl-click the right object. Shift-click adds a part; Alt-click removes one."
    return "Click a target to correct it, or another object to add it."
