"""Everything that is drawn, as procedural models. Importing the modules fills the registry."""

from generation.simulator.models import bathroom, furniture, hangings, kitchen, things
from generation.simulator.models.kit import MODELS, Colours

__all__ = ["MODELS", "Colours", "bathroom", "furniture", "hangings", "kitchen", "things"]
