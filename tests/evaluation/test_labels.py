import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trackapp.evaluation.labels import read_boxes

boxes = st.lists(
    st.none()
    | st.tuples(*[st.integers(-99, 999).map(lambda n: n / 4)] * 2, *[st.integers(1, 999).map(lambda n: n / 4)] * 2)
)


@given(
    boxes,
    st.sampled_from([",", ", ", "\t", " ", "  ", ";"]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.booleans(),
    st.booleans(),
)
def test_boxes_read_the_same_however_they_were_saved(tmp_path_factory, rows, separator, newline, marked, polygons):
    def fields(box):
        x, y, w, h = box or [np.nan] * 4
        return (x, y, x + w, y, x + w, y + h, x, y + h) if polygons else (x, y, w, h)

    path = tmp_path_factory.mktemp("labels") / "boxes.txt"
    path.write_bytes(("\ufeff" * marked + newline.join(separator.join(map(str, fields(box))) for box in rows)).encode())
    np.testing.assert_array_equal(read_boxes(path), np.reshape([box or [np.nan] * 4 for box in rows], (-1, 4)))


def test_decimal_commas_are_read_where_they_are_unambiguous(tmp_path):
    (tmp_path / "boxes.txt").write_text("1,5;2,5;3,5;4,5\n")
    assert read_boxes(tmp_path / "boxes.txt").tolist() == [[1.5, 2.5, 3.5, 4.5]]


@pytest.mark.parametrize("line", ["1,2,3", "x,y,w,h", "1,2,3,4,5", "1,2,inf,4", "1,5 2,5 3,5 4,5"])
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "boxes.txt").write_text(f"1,2,3,4\n{line}\n")
    with pytest.raises(ValueError, match="line 2 of"):
        read_boxes(tmp_path / "boxes.txt")


@pytest.mark.parametrize("rest", ["", ",1", ",1,-1", ",1,1,0.8", ",0.9,-1,-1,-1"])
@pytest.mark.parametrize("targets", [1, 3])
def test_mot_lines_are_refused_by_name(tmp_path, rest, targets):
    lines = [f"{frame},{id + 1},{100 + frame},{80 * id},40,60{rest}" for frame in range(1, 9) for id in range(targets)]
    (tmp_path / "gt.txt").write_text("\n".join(lines))
    with pytest.raises(ValueError, match=r"gt\.txt holds MOT lines"):
        read_boxes(tmp_path / "gt.txt")


def test_whole_polygons_that_move_a_pixel_a_frame_are_not_taken_for_mot(tmp_path):
    (tmp_path / "gt.txt").write_text("".join(f"{x},11,{x + 10},1,{x + 30},21,{x + 20},31\n" for x in range(1, 4)))
    assert read_boxes(tmp_path / "gt.txt").tolist() == [[x, 1, 30, 30] for x in range(1, 4)]
