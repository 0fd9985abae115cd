import pytest

from tests.support.user import User
from trackapp.gui.controls.theme import apply_theme
from trackapp.gui.files.preferences import Preferences
from trackapp.gui.window import Window


@pytest.fixture
def user(qtbot, tmp_path):
    apply_theme("dark")
    window = Window(Preferences(tmp_path / "home"), "cpu")
    qtbot.addWidget(window)
    with qtbot.waitExposed(window):
        window.show()
    yield User(window)
    window.opener.close_now()
    window.close()
    for thread in window.opener.background.threads:
        thread.join(20)
        assert not thread.is_alive()
