"""The menu bar."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PyQt6.QtGui import QAction, QActionGroup
from PyQt6.QtWidgets import QMenu, QMenuBar

from trackapp.gui.files.import_dialog import ImportDialog

from .commands import make_action
from .help import KeysDialog, ManualDialog
from .theme import apply_theme

if TYPE_CHECKING:
    from trackapp.gui.window import Window


def _menu(title: str, parent: "Window", *groups: Sequence[QAction | QMenu]) -> QMenu:
    menu = QMenu(title, parent)
    for group in groups:
        menu.addSeparator()
        for item in group:
            menu.addMenu(item) if isinstance(item, QMenu) else menu.addAction(item)
    return menu


def _themes(window: "Window") -> QMenu:
    choices, settings = QActionGroup(window), window.preferences.settings

    def choose(action: QAction) -> None:
        settings.setValue("theme", action.text().lower())
        apply_theme(action.text().lower())

    for name in ("System", "Light", "Dark"):
        action = QAction(name, choices)
        action.setCheckable(True)
        action.setChecked(name.lower() == settings.value("theme", "system"))
    choices.triggered.connect(choose)
    return _menu("Theme", window, choices.actions())


def _recent(window: "Window") -> QMenu:
    menu = QMenu("Open recent", window)

    def fill() -> None:
        menu.clear()
        for path in window.preferences.recent():
            menu.addAction(path.replace("&", "&&"), lambda path=path: window.opener.open(path))

    menu.aboutToShow.connect(fill)
    return menu


def _import_labels(window: "Window") -> QAction:
    model = window.model

    def ask() -> None:
        if model.clip:
            ImportDialog(window, model.clip).open()

    action = make_action(window, "Import labels…", "Ctrl+I", "import", ask)
    model.opened.connect(lambda: action.setEnabled(model.clip is not None))
    return action


def menu_bar(window: "Window") -> QMenuBar:
    c, opener, viewer = window.commands, window.opener, window.workspace.viewer
    zooms = [
        make_action(window, "Zoom in", "+ = Ctrl++", "magnify-plus-outline", lambda: viewer.zoom_by(1.5)),
        make_action(window, "Zoom out", "- Ctrl+-", "magnify-minus-outline", lambda: viewer.zoom_by(1 / 1.5)),
        make_action(window, "Fit the picture", "0 Ctrl+0", "fit-to-screen-outline", viewer.fit),
    ]
    closing = [
        make_action(window, "Close", "Ctrl+W", run=opener.close),
        make_action(window, "Quit", "Ctrl+Q", run=window.close),
    ]
    opening: list[QAction | QMenu] = [
        opener.file,
        opener.folder,
        opener.camera,
        opener.stream,
        opener.demo,
        _recent(window),
        opener.again,
    ]
    bar = QMenuBar()
    helping = [
        make_action(window, "Manual", "F1", "book-open-outline", lambda: ManualDialog(window).show()),
        make_action(window, "Keys and mouse", "Shift+F1 ?", "keyboard-outline", lambda: KeysDialog(window, bar).show()),
    ]
    for menu in (
        _menu("&File", window, opening, [_import_labels(window), c.save_as, c.export, c.record], closing),
        _menu(
            "&Edit",
            window,
            [c.undo, c.redo],
            [c.add, c.rename, c.recolour, c.delete],
            [c.style, c.pin, c.hold_still],
            [c.brush, c.eraser, c.alone],
            [c.absent, c.unkey],
            [c.cancel],
        ),
        _menu(
            "&Track",
            window,
            [c.play, c.reverse, c.track, c.track_back],
            [c.best, c.best_for_all],
            [c.set_in, c.set_out, c.clear_span],
        ),
        _menu(
            "&Go", window, [c.back, c.forward, c.leap_back, c.leap, c.start, c.end], [c.last_key, c.next_key, c.doubt]
        ),
        _menu("&Measure", window, [c.scale, c.origin, c.step, c.plot]),
        _menu("&View", window, [c.masks, c.preview], zooms, [_themes(window)]),
        _menu("&Help", window, helping),
    ):
        bar.addMenu(menu)
    return bar
