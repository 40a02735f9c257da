"""The split that a home, an appearance or a wording belongs to, whatever the seed."""

from svlta.generation.common.files import digest

_BY_TENTH = (*["train"] * 8, "validation", "test")


def split_of(key: str) -> str:
    """A fixed hash decides, so one seed's test is clean for a model that was trained on any other."""
    return _BY_TENTH[int(digest(key), 16) % len(_BY_TENTH)]
