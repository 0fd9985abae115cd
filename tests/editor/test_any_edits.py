"""A state machine edits, cancels, undoes, exports and reopens, with background work stopped at any point."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Condition
from unittest import mock

import cv2
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from tests.support.projects import contents
from tests.support.scripted import SIZE, ScriptedEngine, lost, numbered_frames, sure, unconfirmed
from trackapp.choices import Effect, Format
from trackapp.editor import clip_session
from trackapp.editor.clip_session import ClipSession
from trackapp.pipeline.export import export
from trackapp.project.document import Document, Style
from trackapp.project.project import Project
from trackapp.project.results import estimate_of
from trackapp.values import Box, Doubt, Mark, State
from trackapp.video.opening import open_clip

LENGTH, OCCLUDED, UNCONFIRMED, CUT = 20, (5, 6, 7, 8), (12,), 16
frames, targets = st.integers(0, LENGTH - 1), st.integers(1, 2)


def true_box(id, index):
    return Box(10 + 6 * index, 50 * id - 30, 10, 10)


class Gate:
    """Background work stops in the middle of each frame, until the test lets it on."""

    def __init__(self):
        self._changed, self._permits, self._is_waiting = Condition(), 0, False

    def pass_through(self):
        with self._changed:
            self._is_waiting = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._permits)
            self._permits, self._is_waiting = self._permits - 1, False

    def allow(self, count, tasks):
        with self._changed:
            self._permits = count
            self._changed.notify_all()
            while tasks.waiting and not (self._is_waiting and not self._permits):
                self._changed.wait(0.001)
            self._permits = 0


def promised_cover(rows, index):
    """The boxes that must be hidden, or None for the whole frame, as the manual words it."""

    def is_good(estimate):
        return estimate and estimate.state.has_box and estimate.doubt is not Doubt.IDENTITY

    estimate = rows[index]
    if estimate and estimate.state is State.ABSENT:
        return []
    if not is_good(estimate):
        return None
    if estimate.state is not State.INTERPOLATED:
        return [estimate.box]
    sides = rows[index::-1], rows[index:]
    before, after = (next((e for e in side if not e or e.state is not State.INTERPOLATED), None) for side in sides)
    return [before.box.joined(after.box)] if is_good(before) and is_good(after) else None


def estimates(target):
    return [estimate_of(row) for row in target.results.rows(0, LENGTH)]


class Editing(RuleBasedStateMachine):
    """Marks are numbered. A keyframe's width holds its number, and a result's score that of the newest mark when its
    tracker started. So a result that is older than a keyframe beside it shows, whatever the project calls it."""

    def __init__(self):
        super().__init__()
        self.opened, self.gate, self.marks, self.exports = ExitStack(), Gate(), 0, {}
        self.folder = Path(self.opened.enter_context(TemporaryDirectory()))
        self.opened.enter_context(mock.patch.object(clip_session, "export", self.watched_export))
        self.engine = ScriptedEngine(self.script, lambda id, index, box: (id, self.marks))
        with open_clip(numbered_frames(self.folder / "frames", LENGTH)) as clip:
            Project.of_clip(self.folder / "p.track", clip, Document(style=Style(Effect.FILL))).close()
        self.open()

    def open(self):
        project = Project.open(self.folder / "p.track")
        self.session = ClipSession(project, project.open_video(), self.engine)

    def script(self, seed, last, index):
        self.gate.pass_through()
        id, marks = seed
        if index in OCCLUDED or max(last, index) == CUT:
            return lost(after_cut=max(last, index) == CUT)
        found = unconfirmed(Box(140, 5, 10, 10)) if index in UNCONFIRMED else sure(true_box(id, index))
        return replace(found, score=0.5 + marks / 1024)

    def watched_export(self, project, request, engine):
        self.gate.pass_through()
        self.exports[request.path]["at the start"] = project.document
        yield from export(project, request, engine)

    def edit(self, action, *arguments):
        """Notes which targets' results the user changes after confirming each export."""
        before = self.session.document.targets
        action(*arguments)
        after = self.session.document.targets
        changed = {id for id in before if id not in after or after[id].results is not before[id].results}
        for waiting in self.exports.values():
            if "at the start" not in waiting:
                waiting["edited"] |= changed
        self.gate.allow(0, self.session.tasks)

    @initialize(index=frames, work=st.integers(0, 40))
    def begin(self, index, work):
        self.mark(1, index, 0)
        self.track(work)

    @rule(id=targets, index=frames, work=st.sampled_from([0, 3, 12, 99]))
    def mark(self, id, index, work):
        self.marks += 1
        box = true_box(id, index)._replace(w=10 + self.marks / 1024)
        self.edit(self.session.mark, id, self.session.clip.reopened().frame(index), Mark(box))
        self.work(work)

    @rule(id=targets, which=frames)
    def remove_keyframe(self, id, which):
        target = self.session.document.targets.get(id)
        if target and len(keys := target.results.keyframes) > 1:
            self.session.seek(index := int(keys[which % len(keys)]))
            self.edit(self.session.remove_keyframe, id)
            assert estimates(self.session.document.targets[id])[index] is None or not self.session.tasks.waiting

    @rule(id=targets, index=frames)
    def mark_absent(self, id, index):
        if id in self.session.document.targets:
            self.session.seek(index)
            self.edit(self.session.mark_absent, id)

    @rule(id=targets)
    def delete(self, id):
        self.edit(self.session.edit, lambda document: document.without_target(id))

    @rule(work=st.sampled_from([0, 5, 15, 999]))
    def track(self, work):
        self.edit(self.session.track, 1, -1)
        self.work(work)

    @rule(count=st.integers(1, 30))
    def work(self, count):
        self.gate.allow(count, self.session.tasks)

    @rule(action=st.sampled_from(["cancel", "undo", "undo", "redo"]))
    def take_back(self, action):
        self.edit(getattr(self.session, action))

    @rule(effect=st.sampled_from([Effect.OUTLINE, Effect.FILL]))
    def restyle(self, effect):
        self.edit(self.session.edit, lambda document: replace(document, style=document.style.with_effect(effect)))

    @rule(then_outline=st.booleans(), work=st.sampled_from([0, 999]))
    def export(self, then_outline, work):
        if (document := self.session.document).targets:
            path = self.folder / f"export-{len(list(self.folder.iterdir()))}-{len(self.exports)}-{self.marks}"
            self.exports[path] = {"confirmed": document, "edited": set()}
            self.edit(self.session.export, Format.VIDEO, path, True)
            if then_outline:
                self.restyle(Effect.OUTLINE)
            self.work(work)

    @rule()
    def reopen(self):
        self.session.cancel()
        self.work(10**6)
        in_memory = contents(self.session.project)
        self.session.close()
        self.open()
        assert contents(self.session.project) == in_memory

    @invariant()
    def nothing_fails(self):
        assert not [notice.text for notice in self.session.notices if notice.is_error]

    @invariant()
    def no_stale_box_counts_as_tracked(self):
        for target in self.session.document.targets.values():
            rows, keys = estimates(target), target.results.keyframes.tolist()
            for key, step in ((key, step) for key in keys for step in (1, -1)):
                for index in range(key + step, LENGTH if step > 0 else -1, step):
                    if index in keys or (rows[index] and rows[index].state is State.ABSENT):
                        break
                    if rows[index] and rows[index].state in (State.TRACKED, State.UNCERTAIN):
                        assert round(1024 * (rows[index].score - 0.5)) >= round(1024 * (rows[key].box.w - 10))

    @invariant()
    def hiding_exports_keep_the_rule(self):
        for path in [path for path in self.exports if path.exists()]:
            facts = self.exports.pop(path)
            confirmed = facts["confirmed"]
            rows = [
                estimates(facts["confirmed" if id in facts["edited"] else "at the start"].targets[id])
                for id in confirmed.targets
            ]
            for index in range(LENGTH if confirmed.style.effect.hides else 0):
                shown, covers = cv2.imread(path / f"{index}.png"), [promised_cover(each, index) for each in rows]
                assert (None in covers) == (not shown.any())
                assert not any(shown[box.pixels(*SIZE)].any() for boxes in covers for box in boxes or ())

    def teardown(self):
        with self.opened:
            self.work(10**6)
            self.session.close()
            self.hiding_exports_keep_the_rule()


TestEditing = Editing.TestCase
TestEditing.settings = settings(max_examples=50, stateful_step_count=25)
