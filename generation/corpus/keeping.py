"""What stays of a folder's corpus when only some configs are generated into it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from svlta.generation.common.outputs import Output
from svlta.generation.corpus.reader import FORMAT, MANIFEST, Corpus, Manifest
from svlta.generation.rows.configs import stream_of
from svlta.generation.rows.table import Configs


@dataclass(frozen=True)
class Kept:
    configs: Configs = field(default_factory=dict)
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Those of each of their streams."""

    @classmethod
    def beside(cls, output: Output, new: Collection[str], settings: dict[str, Any]) -> "Kept":
        """The folder's other configs. Any that cannot stand beside the new ones stop all but `overwrite`."""
        if not output.record(MANIFEST, Manifest, FORMAT):
            return cls()
        corpus = Corpus.open(output.folder)
        manifest = corpus.manifest
        others = [name for name in manifest.rows if name not in new]
        clashes = {name: reason for name in others if (reason := _clash(manifest, name, new, settings))}
        if clashes:
            output.refuse(f"{output.folder} would lose {', '.join(clashes)}: {next(iter(clashes.values()))}.")
        names = [name for name in others if name not in clashes]
        return cls(corpus.configs(names), {stream_of(name): manifest.stream(name).settings for name in names})


def _clash(manifest: Manifest, config: str, new: Collection[str], settings: dict[str, Any]) -> str | None:
    if not manifest.drawn or settings["simulator"] == "virtualhome":
        return "configs for VirtualHome are kept beside no others than those that were generated with them"
    if stream_of(config) not in map(stream_of, new):
        return None
    for name, value in manifest.stream(config).settings.items():
        if value != settings.get(name):
            return f"they are planned together with the new configs, and had {name} {value}, not {settings.get(name)}"
    if manifest.paraphrases:
        return "they are planned together with the new configs, which would lack their paraphrases"
    return None
