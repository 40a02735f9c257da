"""Where scene graphs come from."""

from pathlib import Path

from svlta.generation.activity.vocabulary import SCENES
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.outputs import Output
from svlta.generation.virtualhome.client import Simulator
from svlta.generation.virtualhome.scenes import Scene, graph_file


def read_scenes(graphs: Path | None, address: str | None) -> list[Scene]:
    """From saved files, or from a simulator. With both, the simulator's graphs are saved in the folder."""
    if address is None:
        if graphs is None:
            raise SVLTAError("VirtualHome's homes come from a running simulator's --address, or from saved --graphs.")
        return [Scene.saved(graphs, scene) for scene in SCENES]
    paths = [graph_file(graphs, scene) for scene in SCENES] if graphs else []
    if taken := [path for path in paths if path.exists()]:
        raise SVLTAError(f"{taken[0]} exists. Leave out --address to use it, or choose another folder to save to.")
    simulator = Simulator(address)
    texts = []
    try:
        for scene in SCENES:
            simulator.reset(scene)
            texts.append(simulator.graph())
    except SVLTAError as error:
        raise SVLTAError(f"The simulator at {address} did not give scene {len(texts)}: {error}.") from None
    scenes = [Scene.read(text, f"The answer from {address}") for text in texts]
    if graphs:
        Output(graphs, "generate --graphs").write({graph_file(graphs, scene).name: texts[scene] for scene in SCENES})
    return scenes
