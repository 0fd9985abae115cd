"""The brush and the eraser: which is in hand, how wide it is, and which frames it corrects."""

from trackapp.gui.controls.commands import Commands
from trackapp.gui.controls.form import Form
from trackapp.gui.model import BRUSH_WIDTHS, Model, Tool

_TOOLS = {"Add to the mask": Tool.BRUSH, "Erase from the mask": Tool.ERASER}
_REACHES = {"The frames around too": False, "This frame alone": True}


class BrushPanel(Form):
    def __init__(self, model: Model, commands: Commands) -> None:
        super().__init__(model, lambda: model.tool.paints)
        self.tool = self.choice(lambda: _TOOLS, lambda: model.tool, model.take)
        self.breadth = self.number(
            BRUSH_WIDTHS, 4, " px", lambda: model.brush_width, lambda width: setattr(model, "brush_width", width)
        )
        self.reach = self.choice(
            lambda: _REACHES,
            commands.alone.isChecked,
            lambda alone: commands.alone.trigger() if alone != commands.alone.isChecked() else None,
        )
        self.add("Brush", self.tool)
        self.add("Width", self.breadth)
        self.add("Correct", self.reach)
