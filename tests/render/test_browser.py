import contextlib
import http.client
import io
import re
import signal
import socket
import urllib.request
from urllib.parse import urlsplit

import gymnasium
import numpy as np
import psutil
import pytest
from helpers import ENGINES, assert_same_run, need, needs_posix, saved, start, urdf_text, wait_until
from PIL import Image
from playwright.sync_api import sync_playwright

import quadruped
from quadruped.render.local_server import LocalServer

GAMEPAD = """() => { navigator.getGamepads = () => [{mapping: "standard", axes: [0, -1, 0.05], buttons: [{}, {}]}] }"""
COARSE = "/?fixedDpr=0.25"  # with no graphics card, a frame of full size takes seconds
NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need("chromium"), args=["--enable-unsafe-swiftshader"])


@pytest.fixture(scope="module")
def server_port():
    server = LocalServer(0, "robot")
    yield server.get_port()
    server.stop()


@pytest.fixture
def page(chromium):
    with chromium.new_page(viewport={"width": 800, "height": 520}, device_scale_factor=0.3) as opened:
        opened.set_default_timeout(120_000)
        yield opened


@contextlib.contextmanager
def playing(*arguments):
    with start("play", *arguments) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()


def velocities(page):
    """What the page says was asked, and what was measured."""
    return np.array(re.findall(r"-?\d+\.\d+", page.locator("table").inner_text()), float).reshape(3, 2).T


def orange_share(page):
    """crawler is orange."""
    picture = np.asarray(Image.open(io.BytesIO(page.screenshot(scale="css"))).convert("RGB")).astype(int)
    return np.mean(picture[170:, :450] @ (1, 0, -1) > 70)


def choose(page, label, option):
    page.get_by_label(label).first.click()
    page.get_by_role("option", name=option, exact=True).click()


def test_it_shows_the_robot_and_is_driven_paused_and_closed(page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    limits = quadruped.load("crawler").policy.limits
    with playing("crawler", "--port", 0, "--engine", ENGINES[0]) as (process, address):
        page.goto(address + COARSE)
        wait_until(lambda: velocities(page)[1, 0] > 0.9 * limits.forward_m_s)
        wait_until(lambda: orange_share(page) > 0.01)  # it is metres from its start, so the camera has followed
        assert not page.locator(".tabler-icon-share").count()

        choose(page, "Playback", "2x")  # which leaves the list with the keyboard
        page.keyboard.press("x")
        wait_until(lambda: np.abs(velocities(page)).max() < 0.02)
        page.keyboard.press("p")
        page.keyboard.press("a")
        wait_until(lambda: page.locator("input[value='25']:visible").count())
        page.locator("input[value='25']:visible").fill("-500")
        wait_until(lambda: velocities(page)[:, 2] == pytest.approx(-limits.turn_rad_s, rel=0.2))

        page.get_by_label("Pause").check()
        page.keyboard.press("x")
        wait_until(lambda: not velocities(page)[0].any())
        assert velocities(page)[1, 2] < -0.1
        page.evaluate(GAMEPAD)
        wait_until(lambda: velocities(page)[0, 0] > 0)  # a slider that moves would close an open list
        choose(page, "Trained for", "1 minute")
        early = quadruped.load("crawler").policy_at(3000).limits
        wait_until(lambda: velocities(page).ravel() == pytest.approx([early.forward_m_s, *[0] * 5], abs=0.006))
        assert page.get_by_label("Pause").is_checked() and orange_share(page) > 0.01

        page.get_by_text("Close", exact=True).click()
        page.get_by_text("The viewer has closed.").wait_for()
        assert (process.wait(30), process.stderr.read()) == (0, "")
    assert all(url.startswith((address, "blob:", "data:")) for url in requested)


@needs_posix
def test_it_listens_on_loopback_past_a_busy_port_keeps_names_as_text_and_ends_at_ctrl_c(page):
    saved(urdf_text().replace('"crawler"', f'"{NAME.replace("<", "&lt;")}"'))
    run = quadruped.train("robot.urdf", steps=5, settings={"world.terrain": "blocks", "robot.range": 0.3})
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with playing(run.path, "--browser", "--port", port) as (process, address):
            listening = [c.laddr for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"]
            assert listening == [("127.0.0.1", urlsplit(address).port)] and listening[0].port > port
            page.goto(address + COARSE)
            page.get_by_text(NAME).first.wait_for()
            process.send_signal(signal.SIGINT)
            assert (process.wait(30), process.stdout.read(), process.stderr.read()) == (0, "", "")


@needs_posix
def test_training_is_watched_across_a_reload_and_is_saved_at_ctrl_c_in_a_pause(page):
    with start("train", "--port", 0, "--engine", "mujoco", "--minutes", 9999, "--out", "run") as process:
        try:
            address = process.stdout.readline().split()[-1]
            page.goto(address + COARSE)
            page.get_by_text("Training: 0.").wait_for()
            page.goto("about:blank")
            wait_until(lambda: quadruped.load("run").minutes > 5)  # at full speed
            page.goto(address + COARSE)
            page.get_by_label("Pause").check()
            page.wait_for_timeout(500)
            process.send_signal(signal.SIGINT)
            process.send_signal(signal.SIGTERM)
            status = page.get_by_text("Training was stopped").inner_text()
            assert "--resume run" in process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert f"{quadruped.load('run').minutes:.1f} of 9999 robot minutes.\nIt is saved in run" in status


def test_without_pybullet_everything_that_shows_a_robot_uses_the_browser(without_bullet, cli, capfd, monkeypatch):
    monkeypatch.setattr("quadruped.defaults.PORT", 0)
    assert "http://127.0.0.1:" in cli("play", "strider", "--seconds", 0.1)
    assert "http://127.0.0.1:" in cli("train", "--watch", "--steps", 5, "--engine", "mujoco", "--out", "watched")
    quadruped.train(steps=5, engine="mujoco", out="unwatched")
    assert_same_run("watched", "unwatched")
    with gymnasium.make("quadruped:Quadruped-v0", render_mode="human", engine="mujoco") as env:
        env.reset()
        env.step(np.zeros(8, np.float32))
        address = capfd.readouterr().out.split()[-1]
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as answer:
            assert answer.status == 200


def test_a_port_that_cannot_exist_is_refused(cli):
    assert "--port" in cli.refusal("play", "crawler", "--port", 70_000)


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("127.0.0.1:{port}", "http://127.0.0.1:{port}", 101),
        ("localhost:9000", "http://localhost:9000", 101),  # through a tunnel
        ("127.0.0.1:{port}", "https://example.com", 403),
        ("127.0.0.1:{port}", "http://127.0.0.1:1", 403),
        ("127.0.0.1:{port}", "null", 403),
        ("example.com:{port}", "http://example.com:{port}", 403),
    ],
)
def test_only_its_own_page_may_open_the_socket(host, origin, status, server_port):
    headers = {"Host": host.format(port=server_port), "Origin": origin.format(port=server_port)}
    headers |= {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server_port)) as connection:
        connection.request("GET", "/", headers=headers | {"Sec-WebSocket-Key": "A" * 22 + "=="})
        assert connection.getresponse().status == status
