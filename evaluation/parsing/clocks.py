"""Clock times."""


def clock_seconds(written: str) -> float:
    """The seconds in a time such as 7.5, 1:07.5 or 0:01:07.5."""
    fields = reversed(written.split(":"))
    return sum(float(field) * 60**power for power, field in enumerate(fields))
