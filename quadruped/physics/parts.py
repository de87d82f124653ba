"""A robot's collision shapes, split into what is a foot and what is not."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from quadruped.robot.geometry import balls, bounds, unit
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot

FOOT_REACH = 0.3  # leg lengths: what is this near to a leg's tip, or to where it stands on the floor, is its foot
DOWN = 0.005  # leg lengths from the ground, within which a part is down
NOT_A_FOOT = -1
MOST_CORNERS_KEPT = 16  # of a piece that has been cut, before those inside it are looked for

Piece = tuple[int, int, np.ndarray]  # its body, its leg or NOT_A_FOOT, and its balls


class Parts(NamedTuple):
    """Each is the convex hull of some balls, in its body's frame."""

    table: np.ndarray  # for each: its body, its leg, its first ball and the end of its balls
    outlines: np.ndarray  # a ball around each
    balls: np.ndarray


def corners_of(robot: Robot) -> Parts:
    """Each body's corners, which are all that a flat floor can touch."""
    pieces = []
    for body, hull in enumerate(Kinematics(robot).hulls):
        leg, is_foot = _foot_of(robot, body, hull)
        pieces += [(body, leg, hull[is_foot]), (body, NOT_A_FOOT, hull[~is_foot])]
    return _packed(pieces)


def pieces_of(robot: Robot) -> Parts:
    """Each shape, cut in two where its foot ends, since an edge can touch it anywhere. A leg's tip comes first."""
    pieces = [
        piece
        for body, part in enumerate(robot.bodies)
        for shape in part.collisions
        for piece in _cut(robot, body, np.unique(balls([shape]), axis=0))
    ]
    return _packed(sorted(pieces, key=lambda piece: len(piece[2])))


def reach_m(robot: Robot) -> float:
    """How far from the trunk's centre any part comes, at the ends of the working range."""
    kinematics = Kinematics(robot)
    actions = np.random.default_rng(0).choice((-1, 0, 1), (64, len(robot.joints)))
    poses = kinematics.body_poses(robot.angles_rad(actions)).swapaxes(0, 1)
    places_m = [
        np.linalg.norm(hull[:, :3] @ pose[:, :3, :3].swapaxes(1, 2) + pose[:, None, :3, 3], axis=2) + hull[:, 3]
        for hull, pose in zip(kinematics.hulls, poses)
    ]
    return float(np.concatenate(places_m, axis=1).max())


def _foot_of(robot: Robot, body: int, hull: np.ndarray) -> tuple[int, np.ndarray]:
    """The body's leg, and which of the balls are of its foot."""
    for number, leg in enumerate(robot.legs):
        if body - 1 in leg.joints:
            poses = Kinematics(robot).body_poses(robot.stance_rad)
            soles = [(np.linalg.inv(poses[body]) @ poses[leg.foot_body] @ (*leg.tip_m, 1.0))[:3]]
            if body == leg.foot_body:
                soles += _down_in(poses[body], balls(robot.bodies[body].collisions), robot.leg_length_m).tolist()
            gaps_m = np.linalg.norm(hull[:, None, :3] - np.array(soles), axis=2).min(axis=1)
            return number, gaps_m - hull[:, 3] <= FOOT_REACH * robot.leg_length_m
    return NOT_A_FOOT, np.zeros(len(hull), bool)


def _down_in(pose: np.ndarray, hull: np.ndarray, leg_length_m: float) -> np.ndarray:
    """The points at which a body in this pose would rest on a floor."""
    lowest_m = hull[:, :3] - np.outer(hull[:, 3], pose[2, :3])
    heights_m = lowest_m @ pose[2, :3]
    return np.asarray(lowest_m[heights_m <= heights_m.min() + DOWN * leg_length_m])


def _cut(robot: Robot, body: int, hull: np.ndarray) -> Iterator[Piece]:
    leg, is_foot = _foot_of(robot, body, hull)
    if is_foot.all() or not is_foot.any() or body != robot.legs[leg].foot_body:
        yield body, leg if is_foot.all() else NOT_A_FOOT, hull
        return
    tip_m = robot.legs[leg].tip_m
    upward = unit(hull[~is_foot, :3].mean(axis=0) - tip_m)
    past_m = (hull[:, :3] - tip_m) @ upward - FOOT_REACH * robot.leg_length_m
    below, above = np.flatnonzero(past_m <= 0), np.flatnonzero(past_m > 0)
    low, high = np.array(list(itertools.product(below, above)), int).reshape(-1, 2).T
    shares = past_m[low] / (past_m[low] - past_m[high])
    section = hull[low] + shares[:, None] * (hull[high] - hull[low])
    for owner, own in ((leg, hull[below]), (NOT_A_FOOT, hull[above])):
        yield body, owner, _outermost(np.vstack([own, section]))


def _outermost(hull: np.ndarray) -> np.ndarray:
    from scipy.spatial import ConvexHull  # which is slow to import, and only a terrain needs

    return hull if len(hull) <= MOST_CORNERS_KEPT else hull[ConvexHull(hull[:, :3], qhull_options="QJ").vertices]


def _packed(pieces: Iterable[Piece]) -> Parts:
    table, outlines, every_ball = [], [], np.zeros((0, 4))
    for body, leg, own in pieces:
        if len(own):
            table.append((body, leg, len(every_ball), len(every_ball) + len(own)))
            middle_m = np.mean(bounds(own), axis=0)
            outlines.append((*middle_m, (np.linalg.norm(own[:, :3] - middle_m, axis=1) + own[:, 3]).max()))
            every_ball = np.vstack([every_ball, own])
    return Parts(np.array(table), np.array(outlines), every_ball)
