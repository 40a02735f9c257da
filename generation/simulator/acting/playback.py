"""A recipe, played: how everybody and everything stands in each frame, and where the camera is."""

from dataclasses import dataclass
from random import Random

from svlta.generation.homes.builtin import builtin_home
from svlta.generation.homes.layout import layout
from svlta.generation.recipes.recipe import LEANING, Recipe, Shot
from svlta.generation.simulator.acting.body import Body
from svlta.generation.simulator.acting.cameras import Camera, Leaning, Subject, story_camera
from svlta.generation.simulator.acting.cues import Cue, CueSheet, Rest
from svlta.generation.simulator.acting.motion import Act, Performer
from svlta.generation.simulator.acting.pace import wavering_shares


@dataclass(frozen=True, slots=True)
class Moment:
    acts: list[Act]
    """One for each person."""
    resting: dict[str, Rest]
    doors: dict[str, float]
    """How far open, from 0 to 1."""
    on: dict[str, int]
    """With the frames since it was switched on."""
    shot: Shot


class Playback:
    """Nothing here changes once it is made, so a frame depends on the recipe and its index alone."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.layout = layout(recipe.home)
        self.bodies = [Body(person.looks.woman) for person in recipe.people]
        self.cues = CueSheet(recipe, self.layout)
        self._camera: Camera
        self._shares = None
        if recipe.camera == LEANING:
            assert isinstance(recipe.home, int)
            rng = Random(recipe.seed)
            self._camera = Leaning(self.layout, recipe.frames, rng)
            self._shares = wavering_shares(self.cues.tracks[0], builtin_home(recipe.home), rng)
        else:
            self._camera = story_camera(recipe, self.layout)

    def moment(self, frame: int) -> Moment:
        setting = self.cues.setting(frame)
        resting = dict(setting.resting)
        doors = dict.fromkeys(setting.opened, 1.0)
        on = dict.fromkeys(setting.on, True)
        acts = [self._act(person, frame) for person in range(len(self.bodies))]
        for act in acts:
            resting |= act.resting
            doors |= act.doors
            on |= act.switches
            for thing in act.held:
                resting.pop(thing, None)
        running = {name: frame - setting.since[name] for name in on if on[name]}
        followed = self.recipe.followed
        shot = self._camera.shot(frame, Subject.of(*self._cue(followed, frame)), acts[followed].focus)
        return Moment(acts, resting, doors, running, shot)

    def room(self, frame: int, person: int | None = None) -> str:
        """The room that a person is in: by default the one whom the camera follows."""
        cue, share = self._cue(self.recipe.followed if person is None else person, frame)
        at = cue.position(self.layout, share)
        return next(room.name for room in self.layout.plan.rooms if room.holds(at))

    def _act(self, person: int, frame: int) -> Act:
        cue, share = self._cue(person, frame)
        return Performer(self.layout, self.bodies[person], cue, self._camera.bearing(cue.stance.place)).at(share)

    def _cue(self, person: int, frame: int) -> tuple[Cue, float]:
        cue = self.cues.cue(person, frame)
        return cue, cue.share(frame) if self._shares is None else float(self._shares[frame])
