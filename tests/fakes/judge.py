"""The graph executor of the `virtualhome` package, as an independent judge of programs."""

import json
import sys
from pathlib import Path

SOURCE = Path(sys.prefix) / "judge/virtualhome/simulation"


class Judge:
    """`data` has the example graphs and the table of properties."""

    def __init__(self, data):
        # The package itself cannot be imported, but this part of it can.
        sys.path.append(str(SOURCE))
        from evolving_graph import environment, execution, scripts

        # Its state gives the character as it was at first, and so forgets sitting down.
        environment.EnvironmentState.get_char_node = lambda state, index: (
            state.get_node(node.id) for node in state._graph.get_char_node(index)
        )
        properties = json.loads((data / "properties_data_all.json").read_text())
        known = set(environment.Property.__members__)
        self._execution, self._scripts, self._graphs = execution, scripts, []
        for path in sorted(data.glob("graphs/TestScene?_graph.json")):
            graph = json.loads(path.read_text())
            for node in graph["nodes"]:
                # The graphs of 2018 give some cabinets no properties.
                listed = properties.get(node["class_name"].replace("kitchencabinets", "kitchencabinet"), [])
                node["properties"] = sorted(known & {*node["properties"], *listed})
            self._graphs.append(environment.EnvironmentGraph(graph))

    def objection(self, scene, lines):
        script = self._scripts.read_script_from_list_string([line.removeprefix("<char0> ") for line in lines])
        assert len(script) == len(lines)
        executor = self._execution.ScriptExecutor(self._graphs[scene], {})
        return None if executor.execute(script, w_graph_list=False)[0] else executor.info.get_error_string()
