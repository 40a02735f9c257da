"""Which person or object each pixel shows: the same scene, drawn in flat colours."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from svlta.generation.activity.vocabulary import PORTABLES, ROOMS, unnumbered
from svlta.generation.homes.layout import layout
from svlta.generation.recipes.recipe import Recipe
from svlta.generation.simulator.acting.playback import Playback
from svlta.generation.simulator.drawing.stage import Stage
from svlta.generation.simulator.graphics.renderer import p3d, shared_renderer

# A label is two digits, in red and in green, far enough apart to survive the renderer's rounding.
_BASE, _SPACING = 16, 17
_OVERRIDE = 9


@dataclass(frozen=True)
class Labels:
    """Numbered from 1: the objects, the people, and then each person's two hands."""

    objects: list[str]
    people: list[str]
    with_hands: bool

    @classmethod
    def of(cls, recipe: Recipe, with_hands: bool) -> "Labels":
        places = dict.fromkeys(unnumbered(place) for place in layout(recipe.home).places)
        things = [thing for thing, _, _ in recipe.world.put] + [
            thing for who in recipe.people for thing in who.start.held
        ]
        objects = [name for name in places if name not in ROOMS and (recipe.format == 1 or name not in PORTABLES)]
        return cls(list(dict.fromkeys(objects + things)), [person.name for person in recipe.people], with_hands)

    @property
    def hands(self) -> list[str]:
        return [hand_name(person, hand) for person in self.people for hand in (0, 1)]

    @property
    def masks(self) -> list[str]:
        return self.objects + self.people + (self.hands if self.with_hands else [])

    def owners(self, label: int) -> list[str]:
        """The masks that a label's pixels belong to."""
        wholes = self.objects + self.people
        if label <= len(wholes):
            return [wholes[label - 1]]
        hand = label - 1 - len(wholes)
        return [self.people[hand // 2], *([self.hands[hand]] if self.with_hands else [])]


def hand_name(person: str, hand: int) -> str:
    return f"{person}'s {('left', 'right')[hand]} hand"


def labelled(stage: Stage, playback: Playback, frame: int, size: tuple[int, int], labels: Labels) -> np.ndarray:
    """Each pixel's label, or 0: [height, width]."""
    stage.dress(playback, frame, size)
    # Dressing the next frame shows these again.
    for shadow in (*stage.shadows, *(prop.shadow for prop in stage.props.values())):
        shadow.hide()
    nodes = [(0, stage.root), *_nodes(stage, labels)]
    with _restored([node for _, node in nodes]):
        stage.root.set_texture_off(_OVERRIDE)
        stage.root.set_light_off(_OVERRIDE)
        stage.root.set_transparency(p3d.TransparencyAttrib.M_none, _OVERRIDE)
        stage.root.set_depth_write(True, _OVERRIDE)
        for label, node in nodes:
            high, low = divmod(label, _BASE)
            node.set_color(high * _SPACING / 255, low * _SPACING / 255, 0, 1, _OVERRIDE)
        # One of the four samples that make each pixel, since a blend of two labels would be neither.
        picture = shared_renderer().draw_large(stage.camera, size)[::2, ::2]
    high, low, blue = np.moveaxis((picture.astype(np.int16) + _SPACING // 2) // _SPACING, -1, 0)
    # Only the background has any blue, and it shows through the odd crack.
    return np.where(blue == 0, high * _BASE + low, 0)


def _nodes(stage: Stage, labels: Labels) -> Iterator[tuple[int, p3d.NodePath]]:
    objects = stage.scenery.objects | {name: prop.root for name, prop in stage.props.items()}
    for name, node in objects.items():
        if unnumbered(name) in labels.objects:
            yield labels.objects.index(unnumbered(name)) + 1, node
    bodies = [figure.root for figure in stage.cast] + [hand for figure in stage.cast for hand in figure.hands]
    yield from enumerate(bodies, start=len(labels.objects) + 1)


@contextmanager
def _restored(nodes: list[p3d.NodePath]) -> Iterator[None]:
    states = [node.get_state() for node in nodes]
    try:
        yield
    finally:
        for node, state in zip(nodes, states, strict=True):
            node.set_state(state)
