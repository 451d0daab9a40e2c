"""What checking a program can come to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stage:
    build: str
    step: str  # "build" or "run"


@dataclass(frozen=True)
class Failure:
    stage: Stage
    kind: str  # "crash", "hang", or that of a CheckError
    detail: str

    def __str__(self) -> str:
        return f"{self.kind} in {self.stage.build} {self.stage.step}: {self.detail}"


@dataclass(frozen=True)
class Covered:
    """Something to count in the summary."""

    heading: str
    name: str


class CheckError(Exception):
    """The implementation is at fault."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(detail)
        self.kind = kind


class SkipError(Exception):
    """The build cannot tell anything about this program, for the reason given."""


class SetupError(Exception):
    """The child failed outside any kernel: there is no device, or the generator is at fault."""
