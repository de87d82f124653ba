"""What a terrain costs beside the level floor, while crawler walks, and how long the course takes."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image

from quadruped import defaults
from quadruped.benchmark.measure import BenchmarkOptions, cost_of, row
from quadruped.benchmark.stepping import COPIES, DRIVE, Work, alone, batched, rates_of, walk_actions
from quadruped.physics import ENGINE_TITLES, is_installed

BLOCKS = {"terrain": "blocks", "terrain_height": 0.1}
MAP_PIXELS = 200  # on a side, 0.1 leg lengths apart
LARGER = 10**0.5  # times each side
DRIVEN_ACTIONS = 500
POSES = 100


def _hills(options: BenchmarkOptions, pixels: int) -> dict[str, Any]:
    wave = np.sin(np.arange(pixels) / 5)
    path = options.scratch / f"hills-{pixels}.png"
    Image.fromarray(np.uint8(127 + 127 * np.outer(wave, wave))).save(path)
    return {"terrain": path, "terrain_height": 0.1, "terrain_size": pixels / 10}


def _compared(what: str, works: dict[str, Work], peers: dict[str, str]) -> Iterator[dict[str, Any]]:
    rates = rates_of(works, time.process_time)
    for name, peer in peers.items():
        yield row(f"{what}, {name}: steps a CPU second", rates[name], peer, rates[peer], more_is_better=True)


def terrain(options: BenchmarkOptions) -> Iterator[dict[str, Any]]:
    worlds = {
        "level": None,
        "blocks": BLOCKS | {"terrain_size": 100},
        "ten times as many blocks": BLOCKS | {"terrain_size": 1000},
        "a height map": _hills(options, MAP_PIXELS),
        "a map of ten times the area": _hills(options, round(LARGER * MAP_PIXELS)),
    }
    level, blocks, more_blocks, small_map, large_map = worlds
    peers = {blocks: level, more_blocks: blocks, small_map: level, large_map: small_map}
    actions = walk_actions()
    for engine in filter(is_installed, defaults.ENGINES):
        works = {
            name: alone(actions[:DRIVEN_ACTIONS], **DRIVE | {"engine": engine}, world=world)
            for name, world in worlds.items()
        }
        yield from _compared(f"drive in {ENGINE_TITLES[engine]}", works, peers)
        poses = np.resize(actions[100::8], (POSES, actions.shape[1]))
        works = {name: alone(poses, id=DRIVE["id"], engine=engine, world=worlds[name]) for name in (level, blocks)}
        yield from _compared(f"the default task in {ENGINE_TITLES[engine]}", works, {blocks: level})
    works = {name: batched(actions, COPIES, 1, world=world) for name, world in worlds.items()}
    yield from _compared(f"a batch of {COPIES}", works, peers)
    for robot in defaults.BUNDLED_ROBOTS:
        cost = cost_of("evaluate", robot, "--course", "--engine", "mujoco", "--json")
        yield row(f"evaluate {robot} --course in MuJoCo: s", cost.clock_s)
