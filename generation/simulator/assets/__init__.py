"""Everything that is drawn, as procedural shapes. Importing the modules fills the registry."""

from svlta.generation.simulator.assets import bathroom, furniture, hangings, kitchen, things
from svlta.generation.simulator.assets.parts import ASSETS, Colours

__all__ = ["ASSETS", "Colours", "bathroom", "furniture", "hangings", "kitchen", "things"]
