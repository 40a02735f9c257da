"""What people look like."""

from dataclasses import dataclass

from svlta.generation.activity.vocabulary import AGENTS
from svlta.generation.common.files import data_file

PEOPLE = data_file(__file__, "people")


@dataclass(frozen=True, slots=True)
class Looks:
    """A person's appearance. Hair and clothes are each a style and a colour."""

    woman: bool
    skin: str
    hair: tuple[str, str]
    top: tuple[str, str]
    bottom: tuple[str, str]
    shoes: str
    beard: bool = False
    glasses: bool = False


def _looks_of(agent: str) -> Looks:
    entry = PEOPLE["agents"][agent]
    styles = {part: tuple(entry[part]) for part in ("hair", "top", "bottom")}
    return Looks(woman=AGENTS[agent] == "woman", **entry | styles)


AGENT_LOOKS = {agent: _looks_of(agent) for agent in AGENTS}
