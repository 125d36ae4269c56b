"""What the guarded calls in a block are about. It travels with the context, into tasks and frameworks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from countersign.transport import given

if TYPE_CHECKING:
    from countersign.run import BaseRun


@dataclass(frozen=True)
class Scope:
    case: str | None = None
    run: "BaseRun | None" = None
    answers: Sequence[str | Mapping[str, Any]] | None = None
    summary: str | None = None
    supersedes: str | None = None
    on_behalf_of: str | None = None
    key: str | None = None

    def of_case(self, case: str | None) -> "Scope":
        """Nothing that was said about one case carries over to another, except who is asking."""
        if case is None or case == self.case:
            return self
        return replace(self, case=case) if self.case is None else Scope(case, on_behalf_of=self.on_behalf_of)

    def evidence(self) -> Sequence[str | Mapping[str, Any]]:
        if self.answers is None and self.run is not None:
            return list(self.run.answers)
        return self.answers or ()


_NONE = Scope()
current: ContextVar[Scope] = ContextVar("countersign.scope", default=_NONE)


@contextmanager
def about(
    case: str | None = None,
    *,
    answers: Sequence[str | Mapping[str, Any]] | None = None,
    summary: str | None = None,
    supersedes: str | None = None,
    on_behalf_of: str | None = None,
    key: str | None = None,
) -> Iterator[None]:
    """Set what the guarded calls in this block propose with. What is left out is inherited.

    Calls with the same case, action, arguments and `key` are one action, which happens once.
    """
    changes = {"answers": answers, "summary": summary, "supersedes": supersedes, "on_behalf_of": on_behalf_of}
    token = current.set(replace(current.get().of_case(case), **given(changes | {"key": key})))
    try:
        yield
    finally:
        current.reset(token)
