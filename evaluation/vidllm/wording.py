"""The lists in data/wording.toml, as patterns."""

import re

from generation.files import data_file

_LISTS = data_file(__file__, "wording")


def wording(name: str) -> re.Pattern[str]:
    return re.compile("|".join(_LISTS[name]).replace("{video}", "(?:video|clip|footage|recording)"))
