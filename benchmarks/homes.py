"""How many new homes pass the tests of spacing, routes and camera that the seven built-in ones pass?"""

import sys
from collections import Counter
from multiprocessing import Pool
from pathlib import Path
from random import Random

from common import arguments, print_row

from svlta.generation.homes.generator import new_home_and_rejects
from svlta.generation.homes.layout import layout

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from home_checks import journey_faults, journeys, route_faults, spacing_faults


def tried(job: tuple[int, int]) -> tuple[int, list[tuple[str, str, str]]]:
    """The plans that were rejected first, and the home's faults on so many of its journeys, under both cameras."""
    seed, count = job
    rng = Random(f"{seed} home")
    plan, rejects = new_home_and_rejects(rng)
    home = layout(plan)
    faults = spacing_faults(home) + route_faults(home)
    for number, journey in enumerate(rng.sample(journeys(home, home.places), count)):
        faults += journey_faults(home, journey, stands_back=bool(number % 2))
    return len(rejects), [(f"seed {seed}: {one}", other, fault) for one, other, fault in faults]


if __name__ == "__main__":
    options = arguments(__doc__, homes=1000, journeys=100)
    jobs = [(options.seed + number, options.journeys) for number in range(options.homes)]
    with Pool() as pool:
        rejects, faults = zip(*pool.imap(tried, jobs), strict=True)
    print_row("homes that pass", f"{faults.count([]):,} of {len(faults):,}")
    print_row("plans rejected first", f"{sum(rejects) / len(rejects):.1f} a home, and {max(rejects)} at most")
    everything = [fault for own in faults for fault in own]
    print("Faults:", Counter(fault for *_, fault in everything).most_common(), *everything[:20], sep="\n")
