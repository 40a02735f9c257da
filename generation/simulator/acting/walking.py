"""The whole body on the move."""

import math

from svlta.generation.simulator.acting.body import HIP_HEIGHT, Pose
from svlta.generation.simulator.acting.gait import Track
from svlta.generation.simulator.assets.people import ANKLE


def walk(pose: Pose, track: Track, share: float, running: bool = False) -> None:
    """Pose the person a share of the way along the track."""
    time = min(max(share, 0), 1) * track.seconds
    pose.at, pose.facing = track.body(time)
    pose.feet = track.foot(0, time), track.foot(1, time)
    pace, swing, bounce = track.pace(time), track.swing(time), track.bounce(time)
    if running:
        pose.height += pace**0.7 * (0.055 * bounce - 0.09)
    else:
        # The hips drop as far as the stride needs, so that a planted foot stays planted.
        stride = max(max(abs(foot.at - pose.at) for foot in pose.feet) ** 2 - 0.011, 0)
        pose.height = ANKLE + math.sqrt((HIP_HEIGHT - ANKLE) ** 2 - stride) - 0.008 * pace
    pose.bend = pace * (0.27 if running else 0.04)
    pose.twist = pace * swing * (0.2 if running else 0.08)
    free_swing = 0.38 if running else 0.19
    for hand, sign in zip(pose.hands, (-1, 1), strict=True):
        hand.swing = sign * swing * pace * (0.04 if hand.carry else free_swing)
        hand.carry = max(hand.carry, 0.95 * pace * running)
