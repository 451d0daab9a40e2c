"""What the command line decides."""

from dataclasses import dataclass

from . import builds
from . import model as m


@dataclass(frozen=True)
class Settings:
    portable: bool = False  # one build, without Weft's options
    avoided: frozenset[str] = frozenset()
    timeout: float = 60
    compiler: str = ""  # with `launcher`, the commands that make and run stored images
    launcher: str = ""
    device: str = "cpu"
    weftc: str = "weftc"
    gpu_target: str = "nvptx"
    builds: tuple[str, ...] = ()  # if none, each seed chooses
    max_build_seconds: float | None = None

    def builds_of(self, seed: int, program: m.Program) -> list[str]:
        if self.builds:
            suited = [name for name in self.builds if name != "tiled" or self.device == "gpu"]
            return [name for name in suited if builds.applies(name, program)]
        if self.portable:
            return ["portable"]
        if self.device == "gpu":
            return ["tiled"]
        return ["scalar", "vector"] if self.launcher else builds.choose(seed, program)
