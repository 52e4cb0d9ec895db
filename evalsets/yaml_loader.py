"""YAML without its surprises: no silent conversions, lost keys or endless expansion."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import yaml

if TYPE_CHECKING or not yaml.__with_libyaml__:
    from yaml import SafeLoader
else:
    from yaml import CSafeLoader as SafeLoader

MOST_DEPTH = 64
MOST_ALIASED_CHARACTERS = 10_000_000
TAG = "tag:yaml.org,2002:"
# YAML 1.1 would also read `no` as false, 007 as 7, 12:30 as 750 and 2024-01-05 as a date.
SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(0|[1-9][0-9]*)",
    "float": r"-?((0|[1-9][0-9]*)\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|-?[1-9]e[-+][0-9]+",
    "merge": r"<<",
}


def parse_yaml(text: str) -> Any:
    _check_growth(text)
    return yaml.load(text, StrictLoader)


class StrictLoader(SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [(TAG + kind, re.compile(rf"(?:{form})\Z")) for kind, form in SCALARS.items()]
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._flattened: set[yaml.MappingNode] = set()

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        # Once only: after a merge, an overridden key stands twice by design.
        if node not in self._flattened:
            self._flattened.add(node)
            _settle_keys([key for key, _ in node.value if key.tag != TAG + "merge"])
            super().flatten_mapping(node)


def _settle_keys(keys: list[yaml.Node]) -> None:
    """Make each key the text that was typed, and refuse one that stands twice."""
    seen = set()
    for key in keys:
        if not isinstance(key, yaml.ScalarNode):
            raise _refusal(key, "a list or mapping as a key", "Quote text that starts with { or [.")
        if key.value in seen:
            raise _refusal(key, f"the key {key.value!r} stands twice", "Rename or remove one.")
        seen.add(key.value)
        key.tag = TAG + "str"


@dataclass(slots=True)
class _Extent:
    """How large and how deep a node is, once its aliases are expanded."""

    anchor: str | None = None
    size: int = 8
    depth: int = 0


def _check_growth(text: str) -> None:
    """Measure the document from its events, before anything is built from it."""
    parents, aliased = [_Extent()], 0
    anchors: dict[str | None, _Extent] = {}
    for event in yaml.parse(text, StrictLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            parents.append(_Extent(event.anchor))
            _check_limits(event, len(parents), aliased)
        elif node := _finished(event, parents, anchors):
            aliased += node.size if isinstance(event, yaml.AliasEvent) else 0
            _check_limits(event, len(parents) + node.depth, aliased)
            anchors[node.anchor] = node
            parents[-1].size += node.size
            parents[-1].depth = max(parents[-1].depth, node.depth + 1)


def _finished(
    event: yaml.Event, parents: list[_Extent], anchors: dict[str | None, _Extent]
) -> _Extent | None:
    """The node that this event completes, if any."""
    if isinstance(event, yaml.ScalarEvent):
        return _Extent(event.anchor, 8 + len(event.value))
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            problem = f"*{event.anchor} refers to itself, or to nothing above it"
            raise _refusal(event, problem, "Write the value out, or quote text that starts with *.")
        return anchors[event.anchor]
    return parents.pop() if isinstance(event, yaml.CollectionEndEvent) else None


def _check_limits(event: yaml.Event, depth: int, aliased: int) -> None:
    if depth > MOST_DEPTH:
        raise _refusal(event, f"nested more than {MOST_DEPTH} levels deep", "Flatten it.")
    if aliased > MOST_ALIASED_CHARACTERS:
        problem = f"its aliases expand to over {MOST_ALIASED_CHARACTERS:,} characters"
        raise _refusal(event, problem, "Use fewer aliases inside aliases.")


def _refusal(place: Any, problem: str, fix: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=place.start_mark, note=fix)
