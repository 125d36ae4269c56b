"""The parts of requests. They are plain dicts, with the API's member names."""

from typing import Any, Literal

from typing_extensions import Required, TypedDict

Unit = Literal["codepoint", "byte", "utf16"]


class Citation(TypedDict, total=False):
    """The words that a claim rests on: a quote from a source, or from the event of a tool result."""

    source: str
    event: int
    quote: str
    start: int
    page: int
    whole: bool


class Claim(TypedDict, total=False):
    """A span of the answer's own words, copied exactly, with its citations."""

    text: Required[str]
    start: int
    event: int
    name: str
    value: Any
    formula: str
    citations: list[Citation]


class Event(TypedDict, total=False):
    """One step that an agent reports."""

    type: Required[Literal["message", "tool_call", "tool_result", "read"]]
    role: str
    text: str
    call: str
    tool: str
    args: Any
    rationale: str
    output: Any
    error: str
    source: str
    version: int
    tokens: int
