"""A second verifier that follows docs/format.md, to test that page. Not for real use.

Usage: verify.py vectors.json   Prints, as JSON, the checks that fail for each file.
It covers the log, the receipts and the signatures of decisions: no policy, quorum, stamp or rerun.
"""

import base64
import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

import cbor2
from blake3 import blake3
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256

LOG_STREAM = bytes(15) + b"\x01"
FAULTS = (ValueError, LookupError, TypeError, InvalidSignature, cbor2.CBORError)
Map = dict[str, Any]
ERASED: Any = (b"", [], [], {})


def need(condition: object) -> None:
    if not condition:
        raise ValueError


def digest(purpose: str, data: bytes) -> bytes:
    return blake3(b"countersign/1 " + purpose.encode() + b"\x00" + data).digest()


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def encode(value: object) -> bytes:
    return cbor2.dumps(value, canonical=True)


def decode(data: bytes) -> Any:
    value = cbor2.loads(data)
    need(encode(value) == data)
    return value


def open_note(note: str, key: str) -> str:
    """Return the text of a note whose only signature is by the key."""
    origin, _, encoded = key.split("+", 2)
    public = base64.b64decode(encoded)
    text, line = note.split("\n\n")
    signature = base64.b64decode(line.split(" ")[2])
    need(line == f"— {origin} {base64.b64encode(signature).decode()}\n")
    need(signature[:4] == sha256(origin.encode() + b"\n" + public)[:4])
    ed25519.Ed25519PublicKey.from_public_bytes(public[1:]).verify(signature[4:], text.encode() + b"\n")
    return text + "\n"


def subtree_root(leaf: bytes, index: int, size: int, proof: list[bytes]) -> bytes:
    if size == 1:
        need(index == 0 and not proof)
        return sha256(b"\x00" + leaf)
    left = 1 << (size - 1).bit_length() - 1
    if index < left:
        return sha256(b"\x01" + subtree_root(leaf, index, left, proof[:-1]) + proof[-1])
    return sha256(b"\x01" + proof[-1] + subtree_root(leaf, index - left, size - left, proof[:-1]))


def span_of(text: bytes, span: Map) -> bytes:
    need(0 <= span["start"] < span["end"] <= len(text))
    return text[span["start"] : span["end"]]


@dataclass
class Record:
    index: int
    time: int
    kind: str
    head: list[Any]
    actor: list[Any]
    relies: list[list[Any]]
    content: Map
    erased: bool


class Verifier:
    def __init__(self, key: str, file: bytes) -> None:
        self.failed: set[str] = set()
        self.records: list[Record] = []
        self.streams: dict[bytes, list[Record]] = defaultdict(list)
        self.documents: dict[bytes, bytes] = {}
        self.check("log", self.replay, key, file)

    def check(self, name: str, rule: Callable[..., None], *args: object) -> None:
        try:
            rule(*args)
        except FAULTS:
            self.failed.add(name)

    def kinds(self, stream: bytes, kind: str) -> list[Record]:
        return [r for r in self.streams[stream] if r.kind == kind and not r.erased]

    def replay(self, key: str, file: bytes) -> None:
        items = cbor2.loads(b"\x9f" + file + b"\xff")  # a sequence is an array without its head
        need(b"".join(map(encode, items)) == file)
        magic, version, checkpoint, entries, consistencies, documents = decode(items[0])
        need((magic, version, len(items)) == ("countersign bundle", 1, 1 + entries + consistencies + documents))
        self.documents = {item[:32]: item[32:] for item in items[1 + entries + consistencies :]}
        origin, size, root = checkpoint.split("\n")[:3]
        for item in items[1 : 1 + entries]:
            header, body, proof = decode(item)
            self.check("log", need, subtree_root(header, decode(header)[1], int(size), proof) == base64.b64decode(root))
            self.add(header, body)
        for name, data in self.documents.items():
            self.check("source", need, digest("document", data) == name)

        keys = [r.content for r in self.kinds(LOG_STREAM, "logkey")]
        for old, new in pairwise(keys):
            need(open_note(new["endorsement"], old["key"]) == f"countersign/1 next log key\n{new['key']}\n")
        open_note(checkpoint, keys[-1]["key"])
        need(keys[-1]["key"].startswith(origin + "+") and key in [k["key"] for k in keys])
        for stream, records in self.streams.items():
            erased_at = max((r.index for r in self.kinds(stream, "erasure") if r.content["case"] == stream), default=-1)
            need(all(r.index < erased_at for r in records if r.erased))
        export = self.records[-1]
        relied_on = {head[0] for r in self.records for head in r.relies} - {export.head[0]}
        need(export.kind == "export" and relied_on <= {head[0] for head in export.relies})

    def add(self, header: bytes, body: bytes) -> None:
        version, index, time, kind, stream, position, previous, body_digest = decode(header)
        salt, actor, relies, content = decode(body) if body else ERASED
        record = Record(
            index, time, kind, [stream, position, digest("header", header)], actor, relies, content, not body
        )
        earlier = self.streams[stream]
        for holds in (
            version == 1 and position == len(earlier) and previous == (earlier[-1].head[2] if earlier else bytes(32)),
            not body
            or body_digest == digest("body", encode([salt, actor, relies, digest("content", encode(content))])),
            all(r.index < index and r.time <= time for r in self.records[-1:]),
            all([r.head for r in self.streams[head[0]][-1:]] == [head] for head in relies),
        ):
            self.check("log", need, holds)
        if body and kind == "event":
            self.check("log", need, content["run"] in [r.content["id"] for r in self.kinds(stream, "run")])
        if body and kind == "receipts":
            self.check("log", self.receipts, stream, record)
        if body and kind == "decision":
            self.check("approval", self.decision, stream, record)
        earlier.append(record)
        self.records.append(record)

    def receipts(self, case: bytes, record: Record) -> None:
        answer = self.records[-1]
        need(answer.index == record.index - 1 and answer.content["answer"]["id"] == record.content["answer"])
        run = {r.content["id"]: r for r in self.kinds(case, "run")}[answer.content["run"]]
        events = dict(enumerate(r for r in self.kinds(case, "event") if r.content["run"] == run.content["id"]))
        claims, receipts = answer.content["answer"]["claims"], record.content["receipts"]
        self.check("claim", need, len(claims) == len(receipts))
        for claim, receipt in zip(claims, receipts, strict=False):
            self.check("claim", self.anchor, events, claim, receipt["anchor"])
            self.check("source", self.quotes, events, receipt)
            self.check("trace", self.trace, run, events, receipt)
            self.check("replay", self.joint, run, receipt)
            self.check("state", self.states, run, events, receipt)

    def anchor(self, events: dict[int, Record], claim: Map, anchor: Map) -> None:
        event, words = events[anchor["event"]].content, claim["text"].encode()
        spoken = event["type"] == "answer" or (event["type"], event.get("role")) == ("message", "assistant")
        need(anchor["field"] == "text" if spoken else (event["type"], anchor["field"]) == ("tool_call", "rationale"))
        need(span_of(event[anchor["field"]].encode(), anchor["span"]) == words)
        need(anchor["claim"] == digest("claim", words))

    def quotes(self, events: dict[int, Record], receipt: Map) -> None:
        for citation in receipt["citations"]:
            if source := citation.get("source"):
                version = dict(enumerate(self.kinds(source["stream"], "version"), 1))[source["version"]].content
                need(version["name"] == source["name"])
                text = self.documents[version["text"]]
            else:
                event = events[citation["event"]].content
                need(event["type"] == "tool_result")
                output = event.get("output", "")
                text = (json.loads(output) if output.startswith('"') else output).encode()
            need(citation["text"] == digest("document", text))
            if "span" in citation or "quote" in citation:
                need(span_of(text, citation["span"]) == citation["quote"].encode())

    def trace(self, run: Record, events: dict[int, Record], receipt: Map) -> None:
        execution = bytes(32)
        for record in [run, *events.values()]:
            execution = digest("execution", execution + digest("content", encode(record.content)))
        need(receipt["execution"] == execution)
        for citation in receipt["citations"]:
            event = events[citation["event"]].content
            need(citation["event"] < receipt["anchor"]["event"] and "error" not in event)
            need("source" not in citation or citation["source"] == event.get("source"))

    def joint(self, run: Record, receipt: Map) -> None:
        need(receipt["manifest"] == digest("manifest", run.content["manifest"].encode()))
        parts = [receipt[name] for name in ("execution", "anchor", "citations", "manifest", "states")]
        need(receipt["joint"] == digest("receipt", encode(parts)))

    def states(self, run: Record, events: dict[int, Record], receipt: Map) -> None:
        cited = [citation for citation in receipt["citations"] if "source" in citation]
        need(receipt["states"] == [self.streams[c["source"]["stream"]][-1].head for c in cited])
        for citation in cited:
            stream, read = citation["source"]["stream"], events[citation["event"]]
            versions = self.kinds(stream, "version")
            need(versions[-1].content.get("case", run.head[0]) == run.head[0])
            if "rerun_of" not in run.content:
                need(citation["source"]["version"] == len(versions) and versions[-1].index < read.index)
            for moment in (read.index, self.records[-1].index):
                lists = [["*"]] + [r.content["readers"] for r in self.kinds(stream, "access") if r.index < moment]
                need({"*", run.actor[1]} & set(lists[-1]))

    def decision(self, case: bytes, record: Record) -> None:
        d, statement = record.content, record.content["statement"]
        person = statement["person"]
        passkey = {r.content["id"]: r.content for r in self.kinds(person, "passkey")}[d["passkey"]]
        fingerprint = digest("passkey", encode([passkey["id"], passkey["public_key"], passkey["rp_id"]]))
        need(any(r.content["passkey"] == fingerprint for r in self.kinds(person, "activation")))
        need(not any(r.content.get("passkey") == fingerprint for r in self.kinds(person, "revocation")))

        client = json.loads(d["client_data"])
        challenge = base64.urlsafe_b64encode(digest("statement", encode(statement))).rstrip(b"=").decode()
        need((client["type"], client["challenge"], client["origin"]) == ("webauthn.get", challenge, d["web_origin"]))
        need(not client.get("crossOrigin") and not client.get("topOrigin"))
        need(f".{urlparse(d['web_origin']).hostname}".endswith("." + passkey["rp_id"]))
        data = d["authenticator_data"]
        need(data[:32] == sha256(passkey["rp_id"].encode()) and data[32] & 0x05 == 0x05 and data[32] & 0x18 != 0x10)
        need(bool(data[32] & 0x08) == passkey.get("backup_eligible", False))
        verify_cose(cbor2.loads(passkey["public_key"]), d["signature"], data + sha256(d["client_data"]))

        proposals = {r.content["id"]: r for r in self.kinds(case, "proposal")}
        shown = proposals[d["proposal"]]
        if "edit" in statement:
            shown = proposals[shown.content["supersedes"]]
        need(statement["pin"] == shown.head[2] and record.actor[2] == person)
        need(statement["head"] in [r.head for r in self.streams[case] if r.index >= shown.index])
        need(self.kinds(LOG_STREAM, "logkey")[-1].content["key"].startswith(statement["origin"] + "+"))
        earlier = [r.content for r in self.kinds(case, "decision") if r.content["proposal"] == d["proposal"]]
        need(all(other["statement"]["nonce"] != statement["nonce"] for other in earlier))


def verify_cose(key: dict[int, Any], signature: bytes, signed: bytes) -> None:
    if key[3] == -7:
        point = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), b"\x04" + key[-2] + key[-3])
        point.verify(signature, signed, ec.ECDSA(SHA256()))
    elif key[3] == -8:
        ed25519.Ed25519PublicKey.from_public_bytes(key[-2]).verify(signature, signed)
    else:
        need(key[3] == -257)
        public = rsa.RSAPublicNumbers(int.from_bytes(key[-2]), int.from_bytes(key[-1])).public_key()
        public.verify(signature, signed, padding.PKCS1v15(), SHA256())


if __name__ == "__main__":
    listing = Path(sys.argv[1])
    vectors = json.loads(listing.read_bytes())
    verifiers = {v["file"]: Verifier(v["log_key"], (listing.parent / v["file"]).read_bytes()) for v in vectors}
    print(json.dumps({file: sorted(verifier.failed) for file, verifier in verifiers.items()}))
