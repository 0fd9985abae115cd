from contextlib import closing

from tests.support.footage import needs_ffmpeg, samples
from tests.support.sound_server import Clapper, needs_pulseaudio, plug_in_microphone, sound_server
from tests.support.webcams import Webcam, plug_in
from trackapp.gui.files.camera_dialog import CameraDialog
from trackapp.video.live import camera, devices
from trackapp.video.live.devices import CameraDevice


def open_camera(user, microphone=None):
    before = user.model.session
    user.press("Ctrl+K")
    user.wait(lambda: any(dialog.isVisible() for dialog in user.window.findChildren(CameraDialog)))
    (dialog,) = (dialog for dialog in user.window.findChildren(CameraDialog) if dialog.isVisible())
    if microphone:
        user.choose(dialog.microphone, microphone)
    user.push(dialog.confirm)
    user.wait(lambda: user.model.session not in (None, before) and user.model.preview)
    user.model.refresh()


@needs_pulseaudio
@needs_ffmpeg
def test_a_microphone_is_off_until_it_is_chosen_and_is_then_shown_and_recorded(user, play, monkeypatch, tmp_path):
    plug_in(monkeypatch, {99: Webcam(CameraDevice("C920"), {play.size: 30}, lambda size: play.frame(0))})
    monkeypatch.setattr(devices, "list_devices", camera.list_devices)
    with sound_server():
        plug_in_microphone()
        open_camera(user)
        assert not user.space.level.isVisible()
        open_camera(user, "Desk")
        assert user.space.level.isVisible() and user.space.level.bar.value() == -60
        user.push(user.space.record)
        with closing(Clapper()):
            user.wait(lambda: user.space.level.bar.value() == -6)  # half of full scale
            heard = user.model.session.recording.seconds
            user.wait(lambda: user.model.session.recording.seconds > heard + 0.5)
        user.window.opener.close_now()
        user.wait(lambda: not any(thread.is_alive() for thread in user.window.opener.closing))
    videos = list((tmp_path / "home").glob("*.mp4"))
    assert len(videos) == 2 and all(samples(video, 0).max() > 0.4 for video in videos)
