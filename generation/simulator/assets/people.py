"""People, as rigid parts and a skirt. A part's origin is its joint; limbs hang along -z, and +y is forwards."""

from svlta.generation.homes.people import Looks
from svlta.generation.simulator.assets import skirts
from svlta.generation.simulator.graphics.mesh import Paint, Shape, tone

THIGH, SHIN, ANKLE = 0.43, 0.42, 0.08
UPPER_ARM, FOREARM = 0.29, 0.33  # the forearm reaches to the middle of the palm
WRIST = 0.26  # from the elbow
KNUCKLES = 0.095  # from the wrist
PALM_DEPTH = 0.018  # from the skin of the palm to the middle of the hand
TOES, HEEL = 0.14, -0.05  # ahead of the ankle: the points that a foot rolls on
SHOULDERS, NECK = 0.5, 0.57  # above the hips
HIP_HALF = 0.09
MOUTH = (0, 0.115, 0.075)  # from the neck


def shoulder_half(woman: bool) -> float:
    return 0.165 if woman else 0.2


def person(looks: Looks) -> Shape:
    woman = looks.woman
    body = Shape()
    _trunk(body.part("chest"), looks, woman)
    if looks.bottom[0] == "skirt":
        skirts.skirt(body.part("skirt"), looks.bottom[1])
    _head(body.part("head"), looks, woman)
    for index, side in enumerate((-1, 1)):
        _arm(body.part(f"upper_arm{index}"), body.part(f"forearm{index}"), looks, 0.86 if woman else 1.0)
        _hand(body.part(f"hand{index}"), body.part(f"fingers{index}"), looks.skin, side)
        _leg(
            body.part(f"thigh{index}"),
            body.part(f"shin{index}"),
            body.part(f"foot{index}"),
            looks,
            0.9 if woman else 1.0,
        )
    return body


def _limb(shape: Shape, colour: str, length: float, top: float, bottom: float) -> None:
    profile = [
        (0, -length - bottom),
        (0.75 * bottom, -length - 0.65 * bottom),
        (bottom, -length),
        (0.6 * top + 0.46 * bottom, -0.35 * length),
        (top, 0),
        (0.72 * top, 0.68 * top),
        (0, top),
    ]
    shape.lathe(colour, profile, sides=8)


def _trunk(chest: Shape, looks: Looks, woman: bool) -> None:
    """One piece from the seat to the neck, in bands of colour. Pieces that overlapped would cut a ragged hem."""
    shirt = looks.top[1]
    cut, below = looks.bottom
    wide, deep = skirts.TOP
    if woman:
        outline = [
            (0.15, 0.105),
            (0.126, 0.19),
            (0.137, 0.28),
            (0.158, 0.38),
            (0.165, 0.48),
            (0.12, 0.535),
            (0.04, 0.56),
        ]
        chest.ball(shirt, (0.142, 0.095, 0.1), (0, 0.036, 0.375), 10)
    else:
        outline = [(0.163, 0.105), (0.17, 0.26), (0.195, 0.4), (0.196, 0.49), (0.14, 0.545), (0.05, 0.575)]
    belt = (outline[0][0] + 0.01, 0.072)
    bands = [
        (below, [(0, -0.12), (0.125, -0.085), (wide if cut == "skirt" else 0.17, 0), belt]),
        (tone(below, -0.12) if woman else "#3a2a1e", [belt, outline[0]]),
        (shirt, outline),
    ]
    for colour, profile in bands:
        chest.lathe(colour, profile, sides=skirts.SIDES, squash=(1, deep / wide))
    chest.lathe(tone(shirt, 0.55), [(0.07, 0.548), (0.056, 0.582)], sides=10)
    chest.drum(looks.skin, 0.04 if woman else 0.05, 0.1, (0, 0.003, 0.54), 8)


def _arm(upper: Shape, fore: Shape, looks: Looks, build: float) -> None:
    skin = looks.skin
    sleeves, shirt = looks.top
    if sleeves == "long":
        _limb(upper, shirt, UPPER_ARM, 0.058 * build, 0.046 * build)
        _limb(fore, shirt, 0.225, 0.046 * build, 0.036 * build)
    else:
        _limb(upper, skin, UPPER_ARM, 0.048 * build, 0.04 * build)
        upper.lathe(
            shirt, [(0.055 * build, -0.15), (0.059 * build, 0), (0.04 * build, 0.036), (0, 0.05 * build)], sides=8
        )
        _limb(fore, skin, 0.24, 0.041 * build, 0.028 * build)


def _hand(hand: Shape, fingers: Shape, skin: str, side: int) -> None:
    """The hand's origin is the wrist, and the fingers' the knuckles. The thumb is towards +y."""
    with hand.at((side * PALM_DEPTH, 0, -KNUCKLES), y=side * -8):
        hand.lathe(skin, [(0, -0.012), (0.044, 0.002), (0.046, 0.05), (0.03, 0.11)], sides=6, squash=(0.55, 1))
    hand.tube(
        skin, 0.014, (side * 0.008, 0.02, -0.02), (-side * 0.022, 0.042, -0.055), (-side * 0.04, 0.036, -0.1), sides=4
    )
    for y in (-0.03, -0.01, 0.01, 0.03):
        fingers.tube(skin, 0.012, (0, y, 0.008), (-side * 0.002, y, -0.042), (-side * 0.02, y, -0.074), sides=4)


def _leg(thigh: Shape, shin: Shape, foot: Shape, looks: Looks, build: float) -> None:
    cut, colour = looks.bottom
    if cut == "skirt":
        # Only the knee shows.
        thigh.lathe(looks.skin, [(0, -THIGH - 0.05), (0.038, -THIGH - 0.032), (0.052, -THIGH), (0.054, -0.29)], sides=8)
        _limb(shin, looks.skin, SHIN, 0.053, 0.031)
    else:
        _limb(thigh, colour, THIGH, 0.087 * build, 0.064 * build)
        _limb(shin, colour, SHIN - 0.03, 0.064 * build, 0.048 * build)
    foot.box(looks.shoes, 0.048 * build, (-0.06, 0.18 * build), (-ANKLE + 0.008, 0.01), soft=0.038)
    foot.box(tone(looks.shoes, -0.35), 0.046 * build, (-0.052, 0.17 * build), (-ANKLE, -ANKLE + 0.018))


def _head(shape: Shape, looks: Looks, woman: bool) -> None:
    skin = looks.skin
    style, hair = looks.hair
    jaw = 0.068 if woman else 0.08
    skull = [
        (0, 0.012),
        (0.6 * jaw, 0.022),
        (jaw, 0.055),
        (0.096, 0.11),
        (0.1, 0.16),
        (0.088, 0.215),
        (0.05, 0.25),
        (0, 0.258),
    ]
    shape.lathe(skin, skull, (0, 0.012, 0), 14, (1, 1.08))
    shape.ball(tone(skin, -0.06), (0.015, 0.022, 0.025), (0, 0.118, 0.118), 6)
    shape.ball(
        "#c2414f" if woman else tone(skin, -0.4),
        (0.028, 0.012, 0.009 if woman else 0.006),
        (0, 0.107 if looks.beard else 0.099, 0.072),
        6,
    )
    for side in (-1, 1):
        shape.ball(skin, (0.012, 0.018, 0.027), (side * 0.098, 0.008, 0.135), 6)
        shape.ball("#ffffff", (0.021, 0.011, 0.015), (side * 0.041, 0.104, 0.15), 6)
        shape.ball("#2a1d16", (0.011, 0.008, 0.013), (side * 0.041, 0.111, 0.15), 6)
        shape.tube(
            tone(hair, -0.2),
            0.004 if woman else 0.006,
            (side * 0.02, 0.117, 0.178),
            (side * 0.064, 0.096, 0.18),
            sides=4,
        )
        if looks.glasses:
            rim = ((0.014, 0.132), (0.07, 0.132), (0.07, 0.168), (0.014, 0.168), (0.014, 0.132))
            shape.tube("#24262b", 0.004, *((side * x, 0.126, z) for x, z in rim), sides=4)
            shape.tube(
                "#24262b", 0.004, (0, 0.127, 0.16), (side * 0.08, 0.118, 0.16), (side * 0.103, 0.01, 0.16), sides=4
            )
    if looks.beard:
        with shape.at((0, 0.018, 0.012), x=-14):
            shape.lathe(
                hair, [(0, -0.006), (0.055, 0.004), (0.087, 0.045), (0.094, 0.085)], (0, -0.012, 0), 12, (1, 1.06)
            )
    _hair(shape, style, Paint(hair, shine=0.2))


def _hair(shape: Shape, style: str, paint: Paint) -> None:
    size = 0.112 if style == "cropped" else 0.116
    # A cap, tipped back off the face.
    with shape.at((0, 0.004, 0.158), x=32):
        shape.lathe(
            paint,
            [
                (0.88 * size, -0.02),
                (size, 0.005),
                (0.92 * size, 0.5 * size),
                (0.58 * size, 0.92 * size),
                (0, 1.04 * size),
            ],
            sides=14,
            squash=(0.96, 1.07),
        )
    if style == "short":
        shape.ball(paint, (0.075, 0.05, 0.032), (0.008, 0.075, 0.24))
    if style == "long":
        shape.lathe(
            paint,
            [(0, -0.17), (0.1, -0.15), (0.128, -0.02), (0.122, 0.14), (0.08, 0.23)],
            (0, -0.055, 0),
            12,
            (1, 0.68),
        )
    if style == "bob":
        outline = [(0, 0.03), (0.118, 0.035), (0.13, 0.1), (0.12, 0.18), (0.08, 0.24)]
        shape.lathe(paint, outline, (0, -0.035, 0), 12, (1, 0.85))
    if style == "curly":
        shape.ball(paint, (0.138, 0.13, 0.112), (0, -0.035, 0.205), 10)
    if style == "bun":
        shape.ball(paint, 0.068, (0, -0.095, 0.26), 10)
        for side in (-1, 1):
            shape.ball("#e8c24a", 0.017, (side * 0.1, 0.01, 0.095), 6)
    if style == "ponytail":
        with shape.at((0, -0.115, 0.225), x=-14):
            shape.lathe(paint, [(0, -0.33), (0.035, -0.24), (0.055, -0.1), (0.04, 0), (0, 0.03)], sides=8)
