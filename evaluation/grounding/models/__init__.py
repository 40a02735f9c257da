"""The paper's six grounding models."""

from evaluation.grounding.models.blocks import Grounder
from evaluation.grounding.models.dcm import DCM
from evaluation.grounding.models.lgi import LGI
from evaluation.grounding.models.qd_detr import QDDETR
from evaluation.grounding.models.shuffling import Shuffling
from evaluation.grounding.models.tan import TAN
from evaluation.grounding.models.vslnet import VSLNet

MODELS: dict[str, type[Grounder]] = {
    "2d-tan": TAN,
    "vslnet": VSLNet,
    "lgi": LGI,
    "qd-detr": QDDETR,
    "dcm": DCM,
    "shuffling": Shuffling,
}
