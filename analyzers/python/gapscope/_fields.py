"""The JSON report as objects. docs/report.schema.json says what each field means, and lists the rest of them."""
import functools
from collections.abc import Iterator, Mapping
from typing import Any, Optional, get_args, get_type_hints


class Fields(Mapping[str, Any]):
    """A JSON object whose members are attributes. It is a mapping too, so pandas takes a list of them."""

    def __init__(self, members: Mapping[str, Any]) -> None:
        self._names = list(members)
        for name, value in members.items():
            self.__dict__[name] = _converted(value, _classes_of(type(self)).get(name, Open))

    def __getitem__(self, name: str) -> Any:
        if name not in self._names:
            raise KeyError(name)
        return self.__dict__[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={self[name]!r}' for name in self)})"


class Open(Fields):
    """One whose members have no declared types."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)


@functools.cache
def _classes_of(owner: type) -> dict[str, type[Fields]]:
    """The class of the objects in each member, as its annotation gives it."""
    inner = {name: (get_args(hint) or [hint])[0] for name, hint in get_type_hints(owner).items()}
    return {name: hint for name, hint in inner.items() if hint in Fields.__subclasses__()}


def _converted(value: Any, kind: type[Fields]) -> Any:
    if isinstance(value, list):
        return [_converted(one, kind) for one in value]
    return kind(value) if isinstance(value, dict) else value


class Frame(Fields):
    function: Optional[str]
    file: Optional[str]
    line: Optional[int]
    language: str


class Actor(Fields):
    """A thread, and what it was doing."""
    pid: int
    tid: Optional[int]
    thread: Optional[str]
    call: Optional[str]
    function: Optional[str]
    location: Optional[str]
    path: Optional[str]
    source: Optional[str]
    stack: list[Frame]


class Line(Fields):
    function: Optional[str]
    location: str
    source: Optional[str]
    share: float


class Finding(Fields):
    cause: str
    title: Optional[str]
    lost_ns: int
    gap_count: int
    confidence: str
    normal: bool
    warm_up: bool
    hang: bool
    once: bool
    culprit: Optional[Actor]
    chain: list[Actor]
    lines: list[Line]
    evidence: list[str]
    fix: str
    expected_gain: Optional[float]
    alternatives: list[Open]
    cadence: Optional[Open]
    stalls: Optional[Open]
    worst_stall: Optional[Open]
    stacks: list[Open]
    cycle_start: Optional[int]

    def __repr__(self) -> str:
        return f"Finding(cause={self.cause!r}, title={self.title!r}, lost_ns={self.lost_ns}, ...)"


class Observation(Fields):
    kind: str
    title: Optional[str]
    summary: Optional[str]
    cost_ns: int
    culprit: Optional[Actor]
    evidence: list[str]
    fix: Optional[str]
    expected_gain: Optional[float]


class Gap(Fields):
    number: int
    device: int
    start_ns: int
    end_ns: int
    cause: str
    finding: int
    warm_up: bool


class Device(Fields):
    id: int
    name: Optional[str]
    start_ns: int
    end_ns: int
    span_ns: int
    busy_ns: int
    idle_ns: int
    gap_count: int
    longest_gap_ns: int
    steps: Optional[Open]
    phases: list[Open]
    warm_up: Optional[Open]
    profile: Optional[Open]
