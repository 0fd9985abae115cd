"""Every command that works on the open source: its name, icon, shortcut, what it does and when it can."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QWidget

from trackapp.choices import Effect
from trackapp.editor.tasks import Kind
from trackapp.gui.model import Model, Tool
from trackapp.project.edits import doubts

from .theme import DANGER, icon

if TYPE_CHECKING:
    from trackapp.editor.clip_session import ClipSession

Test = Callable[[], object]


def make_action(
    parent: QWidget, text: str, keys: str = "", glyph: str = "", run: Callable[[], object] | None = None
) -> QAction:
    """`text` may go on, after a colon, with a tip. `keys` are alternatives, separated by spaces."""
    name, _, tip = text.partition(": ")
    action = QAction(name, parent)
    action.setShortcuts([QKeySequence(key) for key in keys.split()])
    shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip((tip or name.rstrip("…")) + (f" ({shortcut})" if shortcut else ""))
    if glyph:
        action.setIcon(icon(glyph, DANGER if glyph == "record" else None))
    if run:
        action.triggered.connect(lambda: run())
    parent.addAction(action)
    return action


class Commands:
    def __init__(self, model: Model, window: QWidget) -> None:
        self._model, self._window = model, window
        self._enabled: dict[QAction, Test] = {}
        self._checked: dict[QAction, Test] = {}
        self._playback()
        self._editing()
        self._viewing()
        self._glyphs = {False: icon("play"), True: icon("pause")}
        self._was_playing = False
        model.changed.connect(self._refresh)

    def _add(
        self,
        text: str,
        keys: str,
        glyph: str,
        run: Callable[[], object] | None,
        enabled: Test,
        checked: Test | None = None,
    ) -> QAction:
        action = make_action(self._window, text, keys, glyph, run)
        action.triggered.connect(self._model.refresh)
        self._enabled[action] = enabled
        if checked:
            action.setCheckable(True)
            self._checked[action] = checked
        return action

    def _refresh(self) -> None:
        for action, enabled in self._enabled.items():
            action.setEnabled(bool(enabled()))
        for action, checked in self._checked.items():
            action.setChecked(bool(checked()))
        if (playing := bool(self._model.clip and self._model.clip.playing)) != self._was_playing:
            self._was_playing = playing
            self.play.setIcon(self._glyphs[playing])

    def _on_clip(
        self, text: str, keys: str, glyph: str, run: "Callable[[ClipSession], object]", when: Test = lambda: True
    ) -> QAction:
        model = self._model
        return self._add(text, keys, glyph, lambda: model.clip and run(model.clip), lambda: model.clip and when())

    def _playback(self) -> None:
        model, on_clip = self._model, self._on_clip

        def any_target() -> bool:
            return bool(model.document.targets)

        def is_not_redoing() -> bool:
            return not (model.clip and model.clip.tasks.any(Kind.DOWNLOADING, Kind.REDOING))

        self.play = on_clip(
            "Play or pause: Play, tracking as it goes, or pause",
            "Space",
            "play",
            lambda c: c.pause() if c.playing else c.play(),
        )
        self.reverse = on_clip("Play backwards", "Shift+Space", "", lambda c: c.pause() if c.playing else c.play(-1))
        self.back = on_clip("Previous frame", "Left ,", "chevron-left", lambda c: c.seek(c.index - 1))
        self.forward = on_clip("Next frame", "Right .", "chevron-right", lambda c: c.seek(c.index + 1))
        self.leap_back = on_clip("Back ten frames", "Shift+Left", "", lambda c: c.seek(c.index - 10))
        self.leap = on_clip("On ten frames", "Shift+Right", "", lambda c: c.seek(c.index + 10))
        self.start = on_clip("Go to the start", "Home", "page-first", lambda c: c.seek(c.span.start))
        self.end = on_clip("Go to the end", "End", "page-last", lambda c: c.seek(c.span.stop - 1))
        self.doubt = on_clip(
            "Next uncertain frame: Jump to the next uncertain, lost or stale frame",
            "D",
            "alert-outline",
            self._next_doubt,
            any_target,
        )
        self.last_key = on_clip(
            "Previous keyframe", "[", "", lambda c: self._next_keyframe(c, -1), lambda: model.selected
        )
        self.next_key = on_clip("Next keyframe", "]", "", lambda c: self._next_keyframe(c, 1), lambda: model.selected)
        self.track = on_clip(
            "Track: Track forwards, as fast as possible", "T", "fast-forward", lambda c: c.track(1), any_target
        )
        self.track_back = on_clip("Track backwards", "Shift+T", "rewind", lambda c: c.track(-1), any_target)
        self.best = self._add(
            "Redo at best quality: Outline the selected target again, slowly and well, from the start to the end",
            "B",
            "auto-fix",
            None,
            lambda: model.clip and model.selected and is_not_redoing(),
        )
        self.best_for_all = self._add(
            "Redo all targets at best quality",
            "Shift+B",
            "",
            None,
            lambda: model.clip and any_target() and is_not_redoing(),
        )
        self.set_in = on_clip(
            "Set start: Track and export from this frame on",
            "I",
            "contain-start",
            lambda c: self._trim(c.index, model.document.last),
        )
        self.set_out = on_clip(
            "Set end: Track and export up to this frame",
            "O",
            "contain-end",
            lambda c: self._trim(min(c.span.start, c.index), c.index),
        )
        self.clear_span = on_clip("Clear the start and end", "X", "", lambda c: self._trim(0, None))
        self.record = self._add(
            "Record", "R", "record", None, lambda: model.session, lambda: model.session and model.session.recording
        )

    def _editing(self) -> None:
        model, on_clip, add = self._model, self._on_clip, self._add

        def selected() -> int | None:
            return model.selected

        def on_keyframe() -> bool:
            target = model.document.targets.get(model.selected or 0)
            results = target.results if target else None
            return bool(results and model.clip and results[model.clip.index]["key"] and len(results.keyframes) > 1)

        self.undo = on_clip(
            "Undo", "Ctrl+Z", "undo", lambda c: c.undo(), lambda: model.clip and model.clip.project.can_undo
        )
        self.redo = on_clip(
            "Redo",
            "Ctrl+Shift+Z Ctrl+Y",
            "redo",
            lambda c: c.redo(),
            lambda: model.clip and model.clip.project.can_redo,
        )
        self.add = self._tool("Add: Add a target, even on top of another", "N", "plus", Tool.ADD, lambda: model.session)
        self.rename = add("Rename the target", "F2", "pencil-outline", None, selected)
        self.recolour = add("Colour the target…", "", "palette-outline", None, selected)
        self.delete = add("Delete the target", "Del Backspace", "trash-can-outline", self._delete, selected)
        self.absent = on_clip(
            "Mark as absent: The target is not in the picture from here on",
            "A",
            "eye-off-outline",
            self._absent,
            selected,
        )
        self.unkey = on_clip(
            "Remove the keyframe", "Shift+K", "", lambda c: c.remove_keyframe(model.selected or 0), on_keyframe
        )
        self.style = add("Style: Give the selected target an effect of its own", "Y", "tune-variant", None, selected)
        self.style.setCheckable(True)
        self.pin = self._tool(
            "Pin: Pin a text, a callout or a picture to the target", "Shift+P", "pin-outline", Tool.PIN, selected
        )
        self.hold_still = on_clip("Stabilise on the target", "", "", lambda c: self._stabilise(), selected)
        self.brush = self._tool(
            "Brush: Paint the target's mask", "W", "brush", Tool.BRUSH, lambda: model.clip and selected()
        )
        self.eraser = self._tool(
            "Eraser: Erase from the target's mask", "E", "eraser", Tool.ERASER, lambda: model.clip and selected()
        )
        self.alone = add(
            "Correct masks in one frame alone",
            "Shift+M",
            "",
            lambda: setattr(model.session, "corrects_alone", self.alone.isChecked()),
            lambda: model.clip,
            lambda: model.clip and model.clip.corrects_alone,
        )
        self.cancel = add("Cancel or deselect", "Esc", "", self._cancel, lambda: model.session)

    def _viewing(self) -> None:
        model, add = self._model, self._add

        def switch_masks() -> None:
            model.restyle(masks=not model.document.style.masks)

        self.masks = add(
            "Masks: Follow each target's outline, not just its box",
            "M",
            "draw",
            switch_masks,
            lambda: model.session,
            lambda: model.document.style.masks,
        )
        self.preview = add(
            "Preview: Show the effect as it will be exported",
            "P",
            "eye-outline",
            self._switch_preview,
            lambda: model.session,
            lambda: model.session and model.session.show_effect,
        )
        self.scale = self._tool("Scale: Draw a line of known length", "S", "ruler", Tool.SCALE, lambda: model.clip)
        self.origin = self._tool(
            "Origin: Click where x and y are zero", "Shift+S", "axis-arrow", Tool.ORIGIN, lambda: model.clip
        )
        self.step = self._tool(
            "Mark by hand: Each click places the target, and goes to the next frame",
            "H",
            "cursor-default-click-outline",
            Tool.STEP,
            lambda: model.clip,
        )
        self.plot = add("Plot: Plot position and speed", "G", "chart-line", None, lambda: model.clip)
        self.plot.setCheckable(True)
        self.export = add("Export…", "Ctrl+E", "export-variant", None, lambda: model.clip and model.document.targets)
        self.save_as = add("Save the project as…", "Ctrl+S", "content-save-outline", None, lambda: model.clip)

    def _tool(self, text: str, keys: str, glyph: str, tool: Tool, enabled: Test) -> QAction:
        model = self._model
        return self._add(
            text,
            keys,
            glyph,
            lambda: model.take(Tool.MARK if model.tool is tool else tool),
            enabled,
            lambda: model.tool is tool,
        )

    def _trim(self, first: int, last: int | None) -> None:
        self._model.change(first=first, last=last if last is not None and last >= first else None)

    def _next_doubt(self, clip: "ClipSession") -> None:
        if not (found := doubts(clip.document, clip.span)):
            clip.say("No tracked frame is in doubt")
            return
        id, frames = next((doubt for doubt in found if doubt[1].start > clip.index), found[0])
        clip.seek(frames.start)
        self._model.select(id)

    def _next_keyframe(self, clip: "ClipSession", step: int) -> None:
        keys = clip.document.targets[self._model.selected or 0].results.keyframes[::step].tolist()
        clip.seek(next((key for key in keys if (key - clip.index) * step > 0), clip.index))

    def _absent(self, clip: "ClipSession") -> None:
        frames = clip.mark_absent(self._model.selected or 0)
        clip.say(f"Absent in frames {frames[0]} to {frames[-1]}. Mark it again in the frame where it comes back.")

    def _stabilise(self) -> None:
        model = self._model
        model.change(style=replace(model.document.style.with_effect(Effect.STABILISE), anchor=model.selected))

    def _delete(self) -> None:
        if (session := self._model.session) and (id := self._model.selected):
            session.edit(lambda document: document.without_target(id))

    def _cancel(self) -> None:
        model = self._model
        if model.tool is not Tool.MARK:
            model.take(Tool.MARK)
        elif model.clip and model.clip.tasks.waiting:
            model.clip.cancel()
        else:
            model.select(None)

    def _switch_preview(self) -> None:
        if session := self._model.session:
            session.show_effect = not session.show_effect
            session.redraw()
