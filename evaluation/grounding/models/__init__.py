"""The paper's six grounding models."""

from svlta.evaluation.grounding.models.blocks import Grounder
from svlta.evaluation.grounding.models.dcm import DCM
from svlta.evaluation.grounding.models.lgi import LGI
from svlta.evaluation.grounding.models.qd_detr import QDDETR
from svlta.evaluation.grounding.models.shuffling import Shuffling
from svlta.evaluation.grounding.models.tan import TAN
from svlta.evaluation.grounding.models.vslnet import VSLNet

MODELS: dict[str, type[Grounder]] = {
    "2d-tan": TAN,
    "vslnet": VSLNet,
    "lgi": LGI,
    "qd-detr": QDDETR,
    "dcm": DCM,
    "shuffling": Shuffling,
}
