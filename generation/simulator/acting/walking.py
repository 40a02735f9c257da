"""The whole body on the move."""

from svlta.generation.simulator.acting.body import Pose
from svlta.generation.simulator.acting.gait import Track

_DIP = 0.13  # of a walker's hips, for a step of one metre
_CROUCH = 0.065  # of a runner on the ground
_BOUNCE = 0.06  # from there to the top of the flight


def walk(pose: Pose, track: Track, share: float, running: bool = False) -> None:
    """Pose the person a share of the way along the track."""
    time = min(max(share, 0), 1) * track.seconds
    pose.at, pose.facing = track.body(time)
    pose.feet = track.foot(0, time), track.foot(1, time)
    (_run if running else _stroll)(pose, track, time)


def _stroll(pose: Pose, track: Track, time: float) -> None:
    pace = track.pace(time)
    # The hips drop between steps as far as their length needs, so that a planted foot stays planted.
    pose.height -= _DIP * track.step_length(time) ** 2 * track.bounce(time)
    pose.bend = 0.04 * pace
    _swing_arms(pose, pace * track.swing(time), twist=0.08, free=0.19, laden=0.04)


def _run(pose: Pose, track: Track, time: float) -> None:
    pace = track.pace(time)
    vigour = min(track.speed(time) / track.gait["speed"], 1)
    pose.height += _BOUNCE * vigour * track.bounce(time) - _CROUCH * pace
    pose.bend = 0.33 * pace
    _swing_arms(pose, vigour * track.swing(time), twist=0.2, free=0.38, laden=0.2)
    for hand in pose.hands:
        hand.pump = pace


def _swing_arms(pose: Pose, swing: float, twist: float, free: float, laden: float) -> None:
    pose.twist = twist * swing
    for hand, sign in zip(pose.hands, (-1, 1), strict=True):
        hand.swing = sign * swing * (laden if hand.carry else free)
