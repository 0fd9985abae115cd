"""Drafts with given results, and their pictures over a grey frame."""

from dataclasses import replace

import numpy as np

from trackapp.canvas import Canvas
from trackapp.project.document import Document, Style
from trackapp.project.draft import Draft
from trackapp.project.masks import Masks
from trackapp.render.effects import render
from trackapp.render.scene import scene_at

GREY = np.full((270, 480, 3), 128, np.uint8)


def draft_of(effect, *tracks):
    draft = Draft(Document(style=Style(effect)), np.arange(len(tracks[0])) / 30, Masks((480, 270)))
    for id, estimates in enumerate(tracks, 1):
        draft.edit(lambda document, id=id: document.with_target(id))
        for index, estimate in enumerate(estimates):
            draft.record(index, {id: estimate} if estimate else {})
    return draft


def picture(draft, index, image=GREY):
    return render(Canvas(image), scene_at(draft, index)).pixels()


def restyle(draft, **changes):
    draft.edit(lambda document: replace(document, style=replace(document.style, **changes)))


def pin(draft, pin):
    draft.edit(lambda document: document.with_target_style(1, document.targets[1].style.with_pin(pin)))
