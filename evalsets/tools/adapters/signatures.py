"""What a function's signature and docstring say about its arguments."""

import inspect
import re
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, Literal, get_type_hints

STYLES: dict[Literal["google", "numpy", "sphinx"], re.Pattern[str]] = {
    "google": re.compile(r"^(?=(?:Args|Arguments|Parameters):$)", re.MULTILINE),
    "numpy": re.compile(r"^(?=Parameters\n-{3})", re.MULTILINE),
    "sphinx": re.compile(r"^(?=:param )", re.MULTILINE),
}


def underlying(function: Any) -> Any:
    """What is left without decorators and `partial`."""
    function = inspect.unwrap(function)
    return underlying(function.func) if isinstance(function, partial) else function


def open_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The parameters that a caller can still give by name."""
    bound = function.keywords if isinstance(function, partial) else {}
    parameters = inspect.signature(function).parameters.values()
    return [p for p in parameters if p.name not in bound and p.kind is not p.VAR_POSITIONAL]


def parameter_types(function: Callable[..., Any]) -> dict[str, Any]:
    """The return type is left out: it often names something imported only for type checking."""
    written = {
        p.name: Any if p.annotation is p.empty else p.annotation for p in open_parameters(function)
    }
    inner = underlying(function)
    scope = getattr(inner if inspect.isroutine(inner) else inner.__call__, "__globals__", {})
    return get_type_hints(SimpleNamespace(__annotations__=written), scope, include_extras=True)


def read_docstring(function: Callable[..., Any]) -> tuple[str, dict[str, str]]:
    """The description, and what it says of each argument."""
    own = None if isinstance(function, partial) else inspect.getdoc(function)
    text = own or inspect.getdoc(underlying(function)) or ""
    style = next((style for style, start in STYLES.items() if start.search(text)), None)
    if style is None:
        return text, {}
    from griffe import Docstring

    # Griffe sees a section only after a blank line.
    sections = Docstring("\n" + STYLES[style].sub("\n", text, 1)).parse(style, warnings=False)
    prose = [s.value.strip() for s in sections if s.kind.value == "text"]
    listed = [p for s in sections if s.kind.value == "parameters" for p in s.value]
    return "\n\n".join(prose), {p.name: " ".join(p.description.split()) for p in listed}
