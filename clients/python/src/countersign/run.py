"""A run as a context manager. Guarded calls inside it take its case and its answers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from typing_extensions import Self

from countersign import scope
from countersign.errors import CountersignError
from countersign.flow import Awaiting, Blocking, Flow, Operation
from countersign.replies import Answer, Read
from countersign.requests import Claim, Event, Unit
from countersign.transport import Transport


class BaseRun:
    def __init__(self, client: Transport, start: Mapping[str, Any], key: str | None) -> None:
        self.case: str = start["case"]
        self.answers: list[str] = []
        """The ids of its answers so far."""
        self._client, self._start, self._key = client, start, key
        self._id: str | None = None
        self._closed = False

    @property
    def id(self) -> str:
        if self._id is None:
            raise RuntimeError("a run starts when its `with` block is entered")
        return self._id

    def _enter(self) -> Flow[Self]:
        if self._id is None:
            reply = yield from self._client._call("POST", "/v1/runs", self._start, key=self._key)
            self._id = reply["id"]
            if reply["replayed"]:
                yield from self._recall_answers()
        self._token = scope.current.set(replace(scope.current.get().of_case(self.case), run=self))
        return self

    def _recall_answers(self) -> Flow[None]:
        first = 0
        while True:
            page = yield from self._client._call("GET", f"/v1/runs/{self.id}", query={"from": first})
            self.answers += [event["answer"] for event in page.get("events", ()) if "answer" in event]
            if not (first := page.get("next", 0)):
                return

    def _exit(self, error: BaseException | None) -> Flow[None]:
        scope.current.reset(self._token)
        if isinstance(error, Exception) and not isinstance(error, CountersignError) and not self._closed:
            # Only the type: a message may hold a secret, and the log is for good.
            note = f"The agent stopped with {type(error).__name__}."
            with suppress(CountersignError):  # the agent's own error matters more
                yield from BaseRun.record.flow(self, {"type": "message", "role": "system", "text": note})

    @Operation
    def read(self, source: str, *, key: str | None = None) -> Flow[Read]:
        """Read a source's text. Only what a run has read can be cited."""
        reply = yield from self._client._call("POST", f"/v1/runs/{self.id}/reads", {"source": source}, key=key)
        return Read.model_validate(reply)

    @Operation
    def record(self, *events: Event, key: str | None = None) -> Flow[list[int]]:
        """Report events, and return their numbers, by which a tool result is cited."""
        reply = yield from self._client._call("POST", f"/v1/runs/{self.id}/events", {"events": events}, key=key)
        return list(reply["events"])

    @Operation
    def answer(
        self,
        text: str,
        claims: Sequence[Claim] = (),
        *,
        final: bool = True,
        unit: Unit | None = None,
        tokens: int | None = None,
        key: str | None = None,
    ) -> Flow[Answer]:
        """Answer, and get a receipt for each claim. A final answer closes the run."""
        body = {"run": self.id, "text": text, "claims": list(claims), "final": final, "unit": unit, "tokens": tokens}
        answer = Answer.model_validate((yield from self._client._call("POST", "/v1/answers", body, key=key)))
        if answer.id not in self.answers:
            self.answers.append(answer.id)
        self._closed = final
        return answer

    @Operation
    def check(self, text: str, claims: Sequence[Claim], *, unit: Unit | None = None) -> Flow[Answer]:
        """Assess an answer's claims, and store nothing."""
        body = {"run": self.id, "text": text, "claims": list(claims), "unit": unit}
        return Answer.model_validate((yield from self._client._call("POST", "/v1/answers/check", body)))


class Run(BaseRun, Blocking):
    def __enter__(self) -> Self:
        return self._drive(self._enter())

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._drive(self._exit(error))


class AsyncRun(BaseRun, Awaiting):
    async def __aenter__(self) -> Self:
        return await self._drive(self._enter())

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        await self._drive(self._exit(error))
