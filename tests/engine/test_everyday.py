"""Each kind of evidence, on a small scene in which the networks alone go wrong."""

import cv2
import numpy as np
import pytest
import trackapp_assets

import trackapp
from tests.support.footage import SHARED, needs_shared
from tests.support.plain_scenes import around, ball, card, crawlers, disc, flight, grainy, ground, page, pasted
from tests.support.scenes import Actor, Play
from trackapp import Box, Doubt, State

LINE = Box(100, 154, 220, 20)  # part of a line of `page`


def follow(frames, *boxes, mask=False):
    """For each target, its estimates in every frame."""
    tracker = trackapp.MultiTracker(mask, "cpu", 1)
    ids = [tracker.add(frames[0], box) for box in boxes]
    steps = [tracker.estimates, *(tracker.update(frame) for frame in frames[1:])]
    return [[estimates[id] for estimates in steps] for id in ids]


def misses(track, centres):
    return np.abs([complex(*estimate.box.centre) - centre for estimate, centre in zip(track, centres, strict=True)])


def states(track):
    return {estimate.state for estimate in track}


@pytest.mark.parametrize("mask", [False, True])
@pytest.mark.parametrize("box", [LINE, Box(30, 3, 300, 8), Box(200, 40, 9, 170), Box(90, 60, 50, 50)])
def test_a_picture_that_does_not_change_gives_a_box_that_does_not(box, mask):
    (track,) = follow([page(0)[:270].copy() for _ in range(12)], box, mask=mask)
    assert {estimate.box for estimate in track} == {box} and states(track) == {State.TRACKED}


@pytest.mark.parametrize(
    "picture", [page(0)[:270], ground(1), np.full((270, 480, 3), 90)], ids=["text", "busy", "blank"]
)
def test_grain_alone_does_not_move_the_box(picture):
    (track,) = follow([grainy(picture, index) for index in range(30)], LINE)
    np.testing.assert_allclose([estimate.box for estimate in track], [LINE] * 30, atol=0.5)
    assert states(track) == {State.TRACKED}


def test_a_box_rests_when_the_picture_stops_after_a_change_of_shape():
    play = Play([Actor(lambda i: Box(100 + 2 * min(i, 20), 90, 50 + 1.5 * min(i, 20), 70))])
    (track,) = follow([play.frame(index) for index in range(40)], play.box(0))
    assert len({estimate.box for estimate in track[20:]}) == 1


def test_text_is_followed_through_jumps_and_is_lost_once_it_has_scrolled_away():
    tops = [0] * 5 + [48] * 3 + [119] * 3 + [260] * 70 + [100] * 5
    (track,) = follow([grainy(page(0)[top : top + 270], index) for index, top in enumerate(tops)], LINE)
    for index in [*range(11), -2, -1]:
        np.testing.assert_allclose(track[index].box, LINE.shifted(0, -tops[index]), atol=0.15)
        assert track[index].state is State.TRACKED
    assert states(track[11:81]) == {State.LOST} and not any(estimate.after_cut for estimate in track)


def test_text_is_followed_as_its_page_tilts_away():
    corners, paper, frames, centres = np.float32([[0, 0], [480, 0], [480, 270], [0, 270]]), page(0), [], []
    for index in range(60):
        move = cv2.getPerspectiveTransform(corners, corners + index * np.float32([[1, 0], [-2.5, 1], [-2, -1], [0, 0]]))
        frames.append(grainy(cv2.warpPerspective(paper, move, (480, 270), borderValue=(90, 90, 90)), index))
        centres.append(complex(*cv2.perspectiveTransform(np.float32([[LINE.centre]]), move)[0, 0]))
    (track,) = follow(frames, LINE)
    assert misses(track, centres).max() < 10 and states(track) == {State.TRACKED}


def test_a_card_is_measured_as_it_moves_turns_and_grows():
    poses = [(150 + 120j + (2.31 + 0.37j) * index, 7.0 * index, 1 + 0.008 * index) for index in range(60)]
    frames = [grainy(pasted(ground(2), card(1, 60, 48), *pose), index) for index, pose in enumerate(poses)]
    tracker = trackapp.Tracker()
    tracker.init(frames[0], around(poses[0][0], 60, 48))
    assert tracker.angle == 0
    for frame, (centre, degrees, zoom) in zip(frames[1:], poses[1:], strict=True):
        tracker.update(frame)
        corners = centre + zoom * np.exp(1j * np.radians(degrees)) * np.array(
            [-30 - 24j, 30 - 24j, 30 + 24j, -30 + 24j]
        )
        assert tracker.angle == pytest.approx(degrees, abs=0.3)
        assert np.abs(tracker.corners @ (1, 1j) - corners).max() < 0.5
        np.testing.assert_allclose(tracker.box[2:], (np.ptp(corners.real), np.ptp(corners.imag)), atol=1)


@pytest.mark.parametrize("floor", [ground(2), np.full((270, 480, 3), 120.0)], ids=["busy", "plain"])
def test_a_spinning_ball_keeps_a_box_of_its_own_size(floor):
    centres = 100 + 130j + 3 * np.arange(30)
    frames = [grainy(pasted(floor, disc(card(1, 50, 50)), at, 5 * index), index) for index, at in enumerate(centres)]
    (track,) = follow(frames, around(centres[0], 50, 50))
    np.testing.assert_allclose([estimate.box[2:] for estimate in track], 50, atol=3)
    assert track[-1].angle == pytest.approx(145, abs=3) and misses(track, centres).max() < 1


def test_a_marker_as_bright_as_its_ground_is_followed():
    spots = card(1, 40, 40)
    spots[..., :3] = np.where(spots[..., :1] > 100, (60, 60, 220), (60, 141, 60))
    centres = 100 + 130j + (1.3 + 0.4j) * np.arange(30)
    frames = [grainy(pasted(np.full((270, 480, 3), 108.0), spots, at), index) for index, at in enumerate(centres)]
    assert misses(*follow(frames, around(centres[0], 40, 40)), centres).max() < 0.15


def test_a_patch_stays_put_while_a_post_passes_over_it():
    frames = [grainy(pasted(ground(1), card(2, 24, 200), 150 + 135j + 5 * index), index) for index in range(30)]
    box = Box(190, 100, 80, 60)
    (track,) = follow(frames, box)
    assert min(estimate.box.overlap(box) for estimate in track) > 0.95


@pytest.mark.parametrize("slack", [1.1, 1.6])
@pytest.mark.parametrize("speed", [0.5, 3, 500])
def test_a_box_does_not_stay_on_the_background_when_a_still_target_leaves(speed, slack):
    def place(index):
        moved = max(index - 8, 0)
        return Box.around(150 + speed * moved, 130, 40 + 3 * np.sin(moved), 40 - 3 * np.sin(moved))

    frames = [np.uint8(np.clip(ground(2), 0, 255)) for _ in range(70)]
    for index, frame in enumerate(frames):
        Actor(place).draw(frame, index)
    (track,) = follow([grainy(frame, index) for index, frame in enumerate(frames)], place(0).grown(slack))
    errors = misses(track, [complex(*place(index).centre) for index in range(70)])
    assert all(error < 20 or estimate.state is not State.TRACKED for error, estimate in zip(errors, track, strict=True))


def test_the_box_does_not_jump_as_a_rigid_target_begins_to_change():
    first, last, centres = card(1, 56, 56), card(5, 56, 56), 100 + 130j + 2 * np.arange(70)
    shares = np.clip(np.arange(70) / 50 - 0.2, 0, 1)
    frames = [
        grainy(pasted(ground(2), first + s * (last - 1.0 * first), at), 0)
        for s, at in zip(shares, centres, strict=True)
    ]
    (track,) = follow(frames, around(centres[0], 56, 56))
    steps = np.diff([estimate.box for estimate in track], axis=0) - (2, 0, 0, 0)
    assert np.abs(steps).max() < 2.5 and misses(track, centres).max() < 8


@pytest.mark.parametrize("pace", [1, 2.5, 5])
def test_a_thrown_ball_is_followed_through_blur_and_bounces_before_a_shaking_camera(pace):
    places, world = flight(40 + 200j, pace * 12 * np.exp(-0.7j), pace**2 / 3 + 0.5, 30), ground(4, (500, 290))
    frames = []
    for index, moments in enumerate(places):
        view = cv2.getRectSubPix(world, (480, 270), (250 + 5 * np.sin(index / 2), 145 + 4 * np.cos(index / 3)))
        frames.append(grainy(np.mean([pasted(view, ball(12), at) for at in moments], 0), index))
    (track,) = follow(frames, around(places[0].mean(), 12, 12))
    errors, sure = misses(track, places.mean(1)), np.array([estimate.state is State.TRACKED for estimate in track])
    assert np.mean(errors < 6) > 0.9 and sure.mean() > 0.8 and errors[sure].max() < 12


def test_a_ball_at_rest_is_followed_when_it_is_struck_and_through_repeated_frames():
    centres = 60 + 150j + (40 - 9j) * np.clip(np.arange(24) // 2 - 3, 0, None)
    frames = [grainy(pasted(ground(4), ball(14), at), index // 2) for index, at in enumerate(centres)]
    (track,) = follow(frames, around(centres[0], 14, 14))
    assert misses(track, centres).max() < 3 and State.LOST not in states(track)


def circling(centre, radius, speed, phase):
    return lambda time: centre + radius * np.exp(1j * (phase + speed * time / radius))


def test_identical_animals_that_bend_turn_and_cross_keep_their_identities():
    paths = [circling(180 + 135j, 80, 5, -2), circling(290 + 135j, 80, -5, 5.1), circling(240 + 120j, 60, 4, 0.9)]
    frames, boxes = crawlers(paths, 110)
    for animal, track in enumerate(follow(frames, *boxes[0])):
        assert misses(track, [complex(*row[animal].centre) for row in boxes]).max() < 16
        assert np.mean([estimate.state is State.TRACKED for estimate in track]) > 0.85
        assert np.median([estimate.box.overlap(row[animal]) for estimate, row in zip(track, boxes, strict=True)]) > 0.8


def test_one_animal_among_unmarked_ones_is_kept_or_flagged():
    frames, boxes = crawlers([circling(180 + 135j, 80, 5, -2), circling(290 + 135j, 80, -5, 5.1)], 60)
    (track,) = follow(frames, boxes[0][0])
    assert misses(track, [complex(*row[0].centre) for row in boxes]).max() < 16
    assert Doubt.IDENTITY in {estimate.doubt for estimate in track}


def test_a_twin_that_passes_behind_another_comes_out_as_itself():
    paths = [130 + 130j + 4 * np.arange(60), 350 + 134j - 3.5 * np.arange(60)]
    twin = disc(np.uint8(0.5 * card(1, 56, 56) + 0.5 * ball(56)))
    frames = [grainy(pasted(pasted(ground(2), twin, a), twin, b), 0) for a, b in zip(*paths, strict=True)]
    behind, front = follow(frames, *(around(path[0], 56, 56) for path in paths))
    assert misses(front, paths[1]).max() < 8 and misses(behind, paths[0])[-15:].max() < 3
    assert behind[29].doubt is Doubt.IDENTITY and states(behind[-15:] + front[-15:]) == {State.TRACKED}


def test_a_target_that_changes_while_hidden_is_taken_back_on_its_path():
    paths = [130 + 130j + 4 * np.arange(60), 350 + 134j - 3.5 * np.arange(60)]
    first, front = disc(card(1, 56, 56)), disc(card(5, 64, 64))
    looks = [first if index < 29 else disc(255 - card(1, 56, 56)) for index in range(60)]
    frames = [grainy(pasted(pasted(ground(2), own, a), front, b), 0) for own, a, b in zip(looks, *paths, strict=True)]
    behind, _ = follow(frames, around(paths[0][0], 56, 56), around(paths[1][0], 64, 64))
    assert misses(behind, paths[0])[-20:].max() < 10 and State.LOST not in states(behind[-20:])


def test_a_part_stays_within_its_owner():
    play = Play([Actor(lambda i: Box(100 + 3 * i, 60, 80 + i / 2, 120))], length=40)
    whole, part = follow([play.frame(index) for index in range(40)], play.box(0), play.box(0).grown(0.8))
    assert states(whole + part) == {State.TRACKED} and part[-1].box.overlap(play.box(39).grown(0.8)) > 0.7


def test_after_a_cut_the_same_place_counts_for_nothing():
    def shot(scene, looks, count):
        return [grainy(pasted(ground(scene), disc(card(looks, 56, 56)), 200 + 130j + i), i) for i in range(count)]

    (track,) = follow(shot(1, 1, 10) + shot(7, 4, 10) + shot(1, 1, 10), around(200 + 130j, 56, 56))
    assert [index for index, estimate in enumerate(track) if estimate.after_cut] == [10, 20]
    assert track[10].state is State.LOST and {estimate.doubt for estimate in track[10:20]} == {Doubt.IDENTITY}
    assert states(track[23:]) == {State.TRACKED} and track[-1].box.overlap(around(209 + 130j, 56, 56)) > 0.9


def test_a_flash_or_a_jolt_is_no_cut():
    world = pasted(ground(1, (600, 400)), card(1, 56, 56), 300 + 200j)
    views = [world[60:330, 60:540]] * 3 + [1.5 * world[60:330, 60:540] + 40] + [world[100:370, 5:485]] * 3
    (track,) = follow([grainy(view, index) for index, view in enumerate(views)], Box(212, 112, 56, 56))
    assert not any(estimate.after_cut for estimate in track) and track[-1].box.overlap(Box(267, 72, 56, 56)) > 0.9


def test_a_target_that_shrank_as_it_went_behind_a_wall_is_found_again_whole():
    def path(i):
        return Box(60 + 2 * i, 60 + 3 * max(i - 20, 0), 44, 110) if i < 60 else Box(390 - i, 30, 44, 110)

    frames = [*map(Play([Actor(path)]).frame, range(80))]
    for frame in frames:
        frame[175:] = 200
    (track,) = follow(frames, path(0))
    assert track[59].state is State.LOST and track[-1].state.has_box and track[-1].box.overlap(path(79)) > 0.7


def read(path):
    video = cv2.VideoCapture(str(path))
    return [frame for _ in range(int(video.get(cv2.CAP_PROP_FRAME_COUNT))) if (frame := video.read()[1]) is not None]


@pytest.mark.parametrize("mask", [False, True])
def test_the_demos_balloon_comes_out_from_behind_the_lighthouse_as_itself(mask):
    (track,) = follow(read(trackapp_assets.DEMO)[:181], (108, 205, 84, 112), mask=mask)
    assert states(track[165:]) == {State.TRACKED} and track[180].box.overlap(Box.around(603, 168, 106, 141)) > 0.7


@needs_shared
def test_a_dog_that_has_left_the_picture_is_not_found_on_its_owner():
    (track,) = follow(read(SHARED / "video" / "dog.mp4")[:125], (448, 381, 253, 167))
    assert all(estimate.box.centre[0] > 900 for estimate in track[70:] if estimate.state.has_box)
    assert track[90].state is State.LOST and track[-1].state.has_box


@needs_shared
def test_a_box_that_a_car_has_left_behind_is_not_tracked():
    faults = SHARED.parent / "faults"
    (track,) = follow(read(faults / "loop-car.mp4"), (540, 510, 230, 60))
    errors = misses(track, np.loadtxt(faults / "loop-car.csv", delimiter=",", skiprows=1)[:, 1:] @ (1, 1j))
    assert all(
        error < 130 or estimate.state is not State.TRACKED for error, estimate in zip(errors, track, strict=True)
    )


@needs_shared
def test_no_two_of_three_shuffled_cups_are_sure_of_the_same_one():
    tracks = follow(read(SHARED / "video" / "cups.mp4"), (262, 0, 165, 200), (568, 288, 165, 245), (835, 290, 160, 245))
    for estimates in zip(*tracks, strict=True):
        boxes = [estimate.box for estimate in estimates if estimate.state.has_box]
        assert all(a.overlap(b) < 0.6 for at, a in enumerate(boxes) for b in boxes[:at])
    last = tracks[0][-1]  # the cup that covered the ball ends on the right
    assert last.box.centre[0] > 800 or last.doubt is Doubt.IDENTITY
