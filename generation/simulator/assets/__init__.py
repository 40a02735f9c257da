"""Everything that is drawn, as procedural models. Importing the modules fills the registry."""

from svlta.generation.simulator.assets import bathroom, furniture, hangings, kitchen, things
from svlta.generation.simulator.assets.parts import MODELS, Colours

__all__ = ["MODELS", "Colours", "bathroom", "furniture", "hangings", "kitchen", "things"]
