import numpy as np
import pytest
from PyQt6.QtCore import QPointF
from PyQt6.QtGui import QGuiApplication
from PyQt6.QtTest import QTest

from tests.support.commands import read_rows
from tests.support.footage import film
from tests.support.projects import true_project
from tests.support.scenes import Actor, Play
from tests.support.user import LEFT, PLAIN
from trackapp.values import Box, Estimate, State


def on_chart(chart, seconds):
    view = chart.getViewBox()
    return chart.mapFromScene(view.mapViewToScene(QPointF(seconds, view.viewRect().center().y())))


def opened_plot(user):
    user.press("G")
    user.wait(lambda: user.space.plot.series)
    QTest.qWait(50)  # for its layout and its axes
    return user.space.plot


def test_measure_a_flight_in_metres(user, tmp_path):
    def ball(index):  # at 50 pixels a metre, filmed at 60 frames a second and saved at 30
        t = index / 60
        return Box.around(40 + 50 * 4 * t, 240 - 50 * (8 * t - 4.9 * t**2), 26, 26)

    play = film(Play([Actor(ball)], length=72), tmp_path / "throw.mp4")
    user.open(play.path)
    assert not user.space.measure.filmed_rate.isVisible()
    user.click(play.box(0).centre)
    user.settle()
    user.press("T")
    user.settle()
    user.press("S")
    user.drag((100, 260), (400, 260))
    user.type("6")
    user.press("Shift+S")
    user.click((40, 240))
    user.space.measure.filmed_rate.setFocus()
    user.type("60")
    plot = opened_plot(user)
    user.scrub(24)
    assert plot.chart.playhead.value() == 0.4

    user.choose(plot.quantity, "Position: y")
    user.choose(plot.curve, "parabola")
    assert plot.fits[0].terms == pytest.approx([0, 8, -9.8], abs=0.12) and "acceleration -9." in plot.result.text()
    QTest.qWait(50)
    viewport = plot.chart.viewport()
    QTest.mouseMove(viewport, on_chart(plot.chart, 71 / 60))
    QTest.mousePress(viewport, LEFT, PLAIN, on_chart(plot.chart, 71 / 60))
    for seconds in (1.1, 0.9, 0.8):
        QTest.qWait(30)  # the plot drops moves that come faster
        QTest.mouseMove(viewport, on_chart(plot.chart, seconds))
    QTest.mouseRelease(viewport, LEFT, PLAIN, on_chart(plot.chart, 0.8))
    assert "49 measured points from 0 s to 0.8 s" in plot.result.text()
    assert plot.readout.text().startswith("Frame 48,  0.8 s,  y 3.2")

    rows = read_rows(user.export("CSV", tmp_path / "flight.csv"))
    t, x, y, ay = (np.array([float(row[key]) for row in rows]) for key in ("time", "x_m", "y_m", "ay_m_per_s2"))
    np.testing.assert_allclose([*np.polyfit(t, x, 1), *np.polyfit(t, y, 2)], [4, 0, -4.9, 8, 0], atol=0.12)
    assert np.median(ay) == pytest.approx(-9.8, rel=0.02)


def test_an_interpolated_point_is_a_ring_and_is_neither_fitted_nor_copied(user, play, tmp_path):
    with true_project(play, tmp_path / "p.track") as project:
        project.record(30, {1: Estimate(Box(5, 5, 20, 20), 0, State.INTERPOLATED)})
        project.edit(lambda document: document.with_target(2, name="<b>far</b>"))
    user.open(tmp_path / "p.track")
    plot = opened_plot(user)
    user.choose(plot.quantity, "Distance")
    user.choose(plot.curve, "line")
    assert plot.others[0].currentText() == "<b>far</b>" and not plot.others[1].isVisible()
    assert plot.chart.rings[0].xData.tolist() == [1] and 1 not in plot.chart.dots[0].xData
    assert np.isnan(plot.chart.lines[0].yData[30]) and "59 measured points" in plot.result.text()
    assert not plot.legend.geometry().intersects(plot.chart.geometry())

    plot.with_table.click()
    QTest.qWait(50)
    QTest.mouseClick(plot.table.viewport(), LEFT, PLAIN, plot.table.visualRect(plot.table.values.index(3, 0)).center())
    user.settle()
    assert user.model.clip.index == 3
    plot.table.setFocus()
    user.press("Ctrl+A", "Ctrl+C")
    lines = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert lines[0] == ["frame", "time (s)", "distance (px)"] and lines[31] == ["30", "1", ""]
    apart = np.hypot(*np.subtract(play.box(10).centre, play.box(10, 1).centre))
    assert float(lines[11][2]) == pytest.approx(apart, abs=0.01)

    user.choose(plot.quantity, "Angle between")
    assert plot.legend.text() == "Joint angle is measured with three different targets." and not plot.fits


def test_a_bad_filmed_rate_changes_nothing_and_a_good_one_can_be_undone(user, play, tmp_path):
    true_project(play, tmp_path / "p.track").close()
    user.open(tmp_path / "p.track")
    opened_plot(user)
    field = user.space.measure.filmed_rate
    for text, cause, rate in (("fast", "must be a number", None), ("0", "must be from", None), ("1/4", "", 0.25)):
        field.setFocus()
        field.selectAll()
        user.type(text)
        user.wait(lambda cause=cause: cause in user.window.banner.text.text())
        assert user.model.document.calibration.filmed_rate == rate
    user.press("Ctrl+Z")
    user.wait(lambda: field.text() == "")
