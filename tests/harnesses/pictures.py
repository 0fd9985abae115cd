"""Takes the manual's pictures, by doing each job in the window: xvfb-run python -m tests.harnesses.pictures"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import trackapp_assets
from PyQt6.QtGui import QPainter
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

from tests.support.user import User
from trackapp.gui.controls.theme import apply_theme
from trackapp.gui.files.preferences import Preferences
from trackapp.gui.system import forget_opencvs_qt
from trackapp.gui.window import Window

FOLDER = Path(__file__).parents[2] / "docs/pictures"
BALLOON, BOAT = (150, 250), (770, 400)


def take(user, name):
    QTest.qWait(900)
    picture = user.window.grab()
    if dialog := QApplication.activeModalWidget():
        with QPainter(picture) as painter:
            painter.drawPixmap(picture.rect().center() - dialog.rect().center(), dialog.grab())
    picture.save(str(FOLDER / f"{name}.jpg"), quality=82)


def track_both(user):
    for point, name in ((BALLOON, "Balloon"), (BOAT, "Boat")):
        user.click(point)
        user.settle()
        user.press("F2")
        user.type(name)
    user.press("T")
    user.settle()


def do_jobs(user):
    def show(name, effect=None):
        if effect:
            user.choose(user.space.effects.effect, effect)
        user.settle()
        take(user, name)

    def undo_to(document):
        user.press("Esc")
        while user.model.document.targets != document.targets:
            user.press("Ctrl+Z")
        user.model.select(2)

    track_both(user)
    user.scrub(193)
    tracked = user.model.document
    show("window")
    for name, effect in (("cut-out", "Cut out"), ("reframe", "Follow"), ("blur", "Pixelate")):
        show(name, effect)
    user.choose(user.space.effects.effect, "Outline")
    user.pick_from_menu(user.model.boxes()[1].box.centre, "Its effect", "Blur")
    user.press("Y")
    show("styles")
    undo_to(tracked)
    user.press("Shift+P")
    user.type("Our boat")
    user.choose(user.space.pin.kind, "Callout")
    show("pin")
    undo_to(tracked)
    user.choose(user.space.effects.effect, "Stabilise")
    user.choose(user.space.effects.motion, "Smoothed")
    user.wait(lambda: user.model.preview.scene.steady_view)
    show("stabilise")
    user.choose(user.space.effects.effect, "Outline")
    for name, format in (("label", "COCO"), ("editors", "Kdenlive")):
        user.press("Ctrl+E")
        user.choose(user.dialog().format, format)
        user.dialog().path.setText(Path(user.dialog().path.text()).name)
        take(user, name)
        user.dialog().reject()
    user.press("S")
    user.drag((442, 50), (442, 340))
    user.type("30")
    user.press("G")
    user.wait(lambda: user.space.plot.series)
    user.choose(user.space.plot.quantity, "Position: x")
    user.choose(user.space.plot.curve, "line")
    show("measure")


if __name__ == "__main__":
    forget_opencvs_qt()
    app = QApplication(["trackapp"])
    apply_theme("dark")
    with TemporaryDirectory() as home:
        window = Window(Preferences(Path(home)), "cpu")
        window.resize(1200, 780)
        window.show()
        window.opener.load_engine()
        (user := User(window)).open(trackapp_assets.DEMO)
        do_jobs(user)
        window.opener.close_now()
    os._exit(0)
