import json
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from tests.support.commands import read_rows, succeed, trackapp
from tests.support.flights import METRES, draft_of, rows_at, thrown
from trackapp.export.csv import write_csv
from trackapp.measure.meter import Meter
from trackapp.project.results import INTERPOLATED

TOSS = Path(__file__).parents[3] / "shared/data/points/ball-toss-30fps.mp4"


def exported(draft, folder):
    list(write_csv(draft, folder / "out.csv"))
    return read_rows(folder / "out.csv")


def column(rows, name):
    return np.array([float(row[name] or "nan") for row in rows])


def test_measured_columns_follow_the_others_and_are_empty_where_interpolated(tmp_path):
    rows = thrown(times := np.arange(20) / 30)
    rows["state"][7] = INTERPOLATED
    table = exported(draft_of(times, rows), tmp_path)
    assert " ".join(list(table[0])[10:]) == "x_m y_m vx_m_per_s vy_m_per_s speed_m_per_s angle ax_m_per_s2 ay_m_per_s2"
    assert [name for name, value in table[7].items() if value] == [*list(table[0])[:10], "angle"]
    np.testing.assert_allclose(np.delete(column(table, "ay_m_per_s2"), 7), -9.8, atol=1e-3)


def test_a_filmed_rate_sets_times_and_speeds(tmp_path):
    calibration = replace(METRES, filmed_rate=30_000)
    table = exported(draft_of(times := np.arange(20) / 30, thrown(times), calibration=calibration), tmp_path)
    np.testing.assert_allclose(column(table, "time"), times / 1000, atol=1e-12)
    np.testing.assert_allclose(column(table, "vx_m_per_s"), 2000, rtol=1e-4)


def test_a_long_table_has_the_plots_values_across_its_blocks(tmp_path):
    times, noise = np.arange(1100) / 30, np.random.default_rng(0).normal(0, 0.01, (2, 1100))
    draft = draft_of(times, rows_at(np.sin(times) + noise[0], noise[1]), first=5)
    found = column(exported(draft, tmp_path), "ax_m_per_s2")
    np.testing.assert_allclose(found, Meter.of(draft).acceleration(1)[:, 0], rtol=1e-4)


def test_each_target_is_measured_from_the_one_before(tmp_path):
    places = [rows_at(np.full(3, x), np.full(3, y)) for x, y in ((0, 0), (3, 4), (3, 0))]
    places[2]["state"][1] = INTERPOLATED
    table = exported(draft_of(np.arange(3) / 30, *places), tmp_path)
    between = [[row[name] for name in ("distance_m", "direction", "joint_angle")] for row in table]
    assert between[:3] == [["", "", ""], ["5", "53.1301", "36.8699"], ["4", "-90", ""]]
    assert between[4:6] == [["5", "53.1301", ""], ["", "", ""]]


def test_matroskas_rounded_times_cause_no_ripple(tmp_path):
    with av.open(tmp_path / "ball.mkv", "w") as container:
        stream = container.add_stream("ffv1", 240, width=480, height=120, pix_fmt="bgr0")
        for index in range(60):
            image = cv2.circle(np.full((120, 480, 3), 40, np.uint8), (30 + 6 * index, 60), 14, (60, 200, 250), -1)
            frame = av.VideoFrame.from_ndarray(image, "bgr24")
            frame.pts, frame.time_base = index, Fraction(1, 240)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    outputs = "--csv", tmp_path / "o.csv", "--project", tmp_path / "p.track"
    succeed("track", tmp_path / "ball.mkv", "--box=14,44,33,33", "--origin=0,0", *outputs)
    table = read_rows(tmp_path / "o.csv")
    np.testing.assert_allclose(column(table, "time"), np.arange(60) / 240, atol=1e-6)
    np.testing.assert_allclose(column(table, "vx_px_per_s"), 1440, rtol=0.003)

    succeed("export", tmp_path / "p.track", "--format=csv", "--output", tmp_path / "again.csv")
    assert read_rows(tmp_path / "again.csv") == table
    assert re.search(
        r"^speed is 14(39\.9|40\.0)", succeed("fit", tmp_path / "p.track", "--quantity=speed", "--curve=constant")
    )
    assert "has no target 2" in trackapp("fit", tmp_path / "p.track", "--quantity=distance", "--to=2").text


@pytest.mark.skipif(not TOSS.exists(), reason="the real footage of ../shared is missing")
def test_a_real_toss_gives_the_g_of_its_authors_points(tmp_path):
    frames, _, _, y = np.transpose(json.loads(TOSS.with_suffix(".json").read_text())["points"])
    theirs = -2 * np.polyfit(frames / 30, y / 400, 2)[0]
    outputs = "--csv", tmp_path / "o.csv", "--project", tmp_path / "p.track"
    succeed("track", TOSS, "--click=131,208", "--start=10", "--scale=0,0,400,0,1", *outputs)
    assert np.nanmean(column(read_rows(tmp_path / "o.csv"), "ay_m_per_s2")) == pytest.approx(theirs, rel=0.02)
    fitted = re.search(r"acceleration (\S+) ±", succeed("fit", tmp_path / "p.track", "--quantity=y"))
    assert float(fitted[1]) == pytest.approx(theirs, rel=0.02)
