"""The size and balance of a corpus's `stories`, and what each shortcut to their answers scores."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from common import print_row

import svlta
from svlta.evaluation.audit.oracles import CHOOSING_KINDS, Oracle, Oracles, by_event, by_object
from svlta.evaluation.scoring.wording_guess import WordWeights
from svlta.generation.common.splits import split_of
from svlta.generation.corpus.reader import Corpus
from svlta.generation.homes.people import appearance_id
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.rows.table import KINDS

Splits = dict[str, pa.Table]
Figure = tuple[str, str]
