"""That the engines, the measures and the pictures all have the same ground."""

import copy
import hashlib
from dataclasses import replace
from pathlib import Path

import gymnasium
import mujoco
import numpy as np
import pytest
from helpers import ENGINES, hills, trot
from scipy.spatial.transform import Rotation

import quadruped
from quadruped.env import QuadrupedEnv
from quadruped.physics import footing, layout, simulate, solids
from quadruped.physics.interface import Conditions
from quadruped.physics.terrain import Terrain
from quadruped.physics.track import Track
from quadruped.render.ground import ground_near
from quadruped.robot.geometry import BOX_CORNERS
from quadruped.robot.kinematics import Kinematics
from quadruped.runs.gait_test import played

WORLDS = {
    "step": {"terrain": "step", "terrain_height": 0.05},
    "stairs": {"terrain": "stairs", "terrain_height": "8 mm"},
    "blocks": {"terrain": "blocks", "roughness": 0.05},
    "ramp": {"terrain": "ramp", "ramp_deg": 8},
    "map": {"terrain": "hills.png", "terrain_height": 0.25, "terrain_size": 6},
}


@pytest.fixture(params=WORLDS)
def world(request):
    hills("hills.png")
    return WORLDS[request.param]


def terrain_of(**world):
    env = QuadrupedEnv(engine="mujoco", world=world)
    env.reset(seed=0)
    return env.episode.conditions.terrain


def profile_legs(terrain, ahead_legs):
    """Its heights, from the start of its obstacle on."""
    ahead_m = terrain.start_m + np.array(ahead_legs) * terrain.leg_length_m
    return terrain.heights_m(np.column_stack([ahead_m, 0 * ahead_m])) / terrain.leg_length_m


def test_the_obstacles_have_the_sizes_of_the_course(crawler):
    step = terrain_of(terrain="step", terrain_height=0.2)
    assert profile_legs(step, [-0.01, 0.01, 2.99, 3.01]) == pytest.approx([0, 0.2, 0.2, 0])
    assert (
        0.8 <= (step.start_m - Kinematics(crawler).feet_m(crawler.stance_rad)[:, 0].max()) / crawler.leg_length_m <= 1.3
    )
    stairs = terrain_of(terrain="stairs", terrain_height="17.41 mm")
    assert profile_legs(stairs, [0.79, 0.81, 1.61, 2.41, 5]) == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.4], abs=1e-4)
    assert profile_legs(terrain_of(terrain="ramp", ramp_deg=30), [0, 3**0.5, 3.5]) == pytest.approx([0, 1, 2])
    blocks = profile_legs(terrain_of(terrain="blocks", terrain_height=0.3, terrain_size=3.6), np.arange(0.05, 5, 0.1))
    assert len(set(blocks[:36].round(9))) == 6 and 0 < blocks.max() <= 0.3 and not blocks[36:].any()


def test_no_terrain_has_an_edge(world):
    terrain = terrain_of(**world)
    for corner_m in [(1e3, 0), (-1e3, 1e3), (0, -1e3)]:
        assert terrain.heights_m(corner_m + np.random.default_rng(0).uniform(-3, 3, (200, 2))).any()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_robot_walks_on_the_ground_that_is_measured_and_drawn(world, engine):
    run = quadruped.load("strider")
    env = run.make_env(engine=engine, world=world, physics_hz=200)
    down, touching, heights_m, depths_legs = [], [], [], []
    for _ in played(env, run.policy, [None] * 200):
        step, terrain = env.last_step, env.episode.conditions.terrain
        contacts = env.physics.contacts()
        down.append(step.state.footfalls.feet_down[0, -1])
        touching.append([leg.foot_body in {contact.body for contact in contacts} for leg in env.robot.legs])
        heights_m.append(step.height)
        depths_legs.append(-step.state.footfalls.heights_m.min() / step.leg_length)
    assert step.position[0] > 6 * step.leg_length and not step.fell
    assert np.array(down)[np.array(touching)].mean() > 0.93 and np.array(touching)[np.array(down)].mean() > 0.8
    assert np.median(depths_legs) < 0.01 and max(depths_legs) < 0.05  # what a foot goes in one step of the physics
    assert np.ptp(heights_m) < 0.3 * step.leg_length

    surface = ground_near(terrain, step.position)
    corners_m = surface.vertices[surface.faces]
    reach_m = (3 if terrain.height_map else 8) * step.leg_length  # a map is drawn coarsely from there on
    is_near = np.linalg.norm(corners_m.mean(axis=1) - step.position, axis=1) < reach_m
    middles_m = corners_m[is_near & (surface.rgbs[:, 1] < 1)].mean(axis=1)
    below_m = terrain.heights_m(middles_m[:, :2]) - middles_m[:, 2]  # some faces are buried under others
    assert below_m.min() > -1e-6 and np.mean(below_m < 1e-3) > 0.2


@pytest.mark.parametrize("engine", ENGINES)
def test_a_terrain_leaves_nothing_behind_and_survives_a_copy(world, engine):
    def walked(env, steps=6):
        policy = trot()
        return [env.step(policy(None))[4]["position"] for _ in range(steps)][-1]

    fresh, used = QuadrupedEnv(engine=engine, world=world), QuadrupedEnv(engine=engine)
    for seed, earlier in enumerate([*WORLDS.values(), world]):
        used.reset(seed=seed, options={"world": earlier})
        walked(used, 2)
    fresh.reset(seed=1)
    used.reset(seed=1, options={"world": world})
    assert walked(used).tolist() == walked(fresh).tolist()
    assert walked(copy.deepcopy(fresh)).tolist() == walked(fresh).tolist()


def test_each_copy_of_a_batch_has_its_own_terrain():
    hills("hills.png")
    worlds = [None, *WORLDS.values(), WORLDS["map"] | {"terrain_height": 0.1}]
    envs = gymnasium.make_vec("quadruped:Quadruped-v0", len(worlds), observe=["heights"])
    envs.reset(seed=0)
    for number, world in enumerate(worlds):
        envs.reset(seed=0, options={"world": world, "reset_mask": np.arange(len(worlds)) == number})
    policy = trot()
    actions = [policy(None) for _ in range(6)]
    together = [envs.step(np.tile(action, (len(worlds), 1)))[0] for action in actions][-1]
    for number, world in enumerate(worlds):
        env = QuadrupedEnv(engine="mujoco", world=world, observe=["heights"])
        env.reset(seed=number)
        assert [env.step(action)[0] for action in actions][-1] == pytest.approx(together[number], abs=1e-6)


def test_a_robot_never_starts_inside_the_ground():
    for seed in range(6):
        world = {"terrain": hills("steep.png", seed), "terrain_height": 1.5, "terrain_size": 5, "roughness": 0.3}
        env = QuadrupedEnv(engine="mujoco", world=world)
        env.reset(seed=seed)
        assert not env.physics.contacts() and env.simulation.state.height[0] > 0


def test_a_shin_against_an_edge_is_down(crawler):
    """The edge is above the foot and below the knee, so no corner of the robot is near it."""
    length_m = crawler.leg_length_m
    shin_front_m = Kinematics(crawler).feet_m(crawler.stance_rad)[:, 0].max() + 0.007
    track = Track.at_rest((1, 2), 0.3 * length_m, crawler.stance_rad)
    physics = simulate("mujoco", crawler, 0.01)
    track.quaternions[:] = Rotation.from_euler("y", 0.3).as_quat(scalar_first=True)
    track.positions_m[..., 2] = 0.75 * length_m

    def touched(start_m):
        step = Terrain(length_m, "step", 0.35 * length_m, start_m, gap_m=10.0)
        physics.reset(crawler.stance_rad, replace(Conditions.nominal(crawler), terrain=step))
        physics._batch.bind("qpos")[0] = track.rows[0, 0, :15]
        footfalls, _ = footing.Footing(crawler).measure(track, physics.ground)
        return set(np.flatnonzero(footfalls.others_down[0, 0])), {contact.body for contact in physics.contacts()}

    measured, simulated = zip(*map(touched, shin_front_m + np.arange(0.02, -0.02, -0.0005)))
    first = next(number for number, bodies in enumerate(simulated) if bodies)
    assert measured[first] == simulated[first] == {leg.foot_body for leg in crawler.legs[:2]}
    assert not any(measured[: first - 3])


def test_tilt_is_from_the_slope_of_a_ramp():
    run = quadruped.load("crawler")
    env = run.make_env(engine="mujoco", world={"terrain": "ramp", "ramp_deg": 14})
    steps = [env.last_step for _ in played(env, run.policy, [None] * 250)]
    start_m = env.episode.conditions.terrain.start_m
    on_it = [step for step in steps if 1.2 < (step.position[0] - start_m) / step.leg_length < 2.7]
    assert np.degrees(np.mean([np.arcsin(-step.gravity[0]) for step in on_it])) > 12
    assert np.degrees(np.mean([step.tilt for step in on_it])) < 5


def test_the_distance_between_two_boxes_is_mujocos():
    rng = np.random.default_rng(0)
    for _ in range(200):
        halves, places, incline = rng.uniform(0.05, 1, (2, 3)), rng.uniform(-1.2, 1.2, (2, 3)), rng.uniform(-0.8, 0.8)
        turns = Rotation.from_euler("y", -incline), Rotation.random(rng=rng)
        spec = mujoco.MjSpec()
        for half, place, turn in zip(halves, places, turns):
            box = spec.add_mesh(name=str(len(spec.meshes)), uservert=turn.apply(2 * half * BOX_CORNERS).ravel())
            spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=box.name, pos=place)
        model = spec.compile()
        data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        solid = np.array([[solids.BOX, *places[0], *halves[0], np.cos(incline), np.sin(incline), 0.0]])
        corners = places[1] + turns[1].apply(2 * halves[1] * BOX_CORNERS)
        gap_m, _ = solids.gap(solid, 0, np.ascontiguousarray(corners), 8, 0.0, np.inf)
        assert gap_m == pytest.approx(max(0.0, mujoco.mj_geomDistance(model, data, 0, 1, 10.0, None)), abs=1e-4)


def test_the_kernels_that_use_other_files_are_compiled_anew_when_those_change():
    source = "".join(Path(module.__file__).read_text("utf-8") for module in (solids, layout))
    assert hashlib.sha256(source.encode()).hexdigest()[:8] == footing.KERNELS_DIGEST
