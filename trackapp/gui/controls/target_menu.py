"""The menu that a right click on a target opens."""

from dataclasses import replace

from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtGui import QAction, QActionGroup
from PyQt6.QtWidgets import QMenu, QWidget

from trackapp.choices import Effect
from trackapp.gui.model import Model, Spot
from trackapp.gui.panels.target_style import OWN_EFFECTS

from .commands import Commands


def _effects(menu: QMenu, model: Model, own: Effect | None) -> QMenu:
    effects, choices = QMenu("Its effect", menu), QActionGroup(menu)
    for text, effect in OWN_EFFECTS.items():
        action = QAction(text, choices)
        action.setCheckable(True)
        action.setChecked(effect is own)
    choices.triggered.connect(
        lambda action: model.restyle_target(lambda style: replace(style, effect=OWN_EFFECTS[action.text()]))
    )
    effects.addActions(choices.actions())
    return effects


def show_target_menu(parent: QWidget, model: Model, commands: Commands, place: QPoint, spot: Spot | None) -> None:
    if not (target := model.target):
        return
    menu, c = QMenu(parent), commands
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.addActions([c.rename, c.recolour])
    menu.addMenu(_effects(menu, model, target.style.effect))
    menu.addActions([c.style, c.pin, c.hold_still])
    menu.addSeparator()
    if spot:
        menu.addAction("Add this part to its mask", lambda: model.amend(spot, add=True))
        menu.addAction("Remove this part from its mask", lambda: model.amend(spot, add=False))
    menu.addActions([c.brush, c.eraser, c.best])
    menu.addSeparator()
    menu.addActions([c.absent, c.unkey, c.delete])
    menu.popup(place)
