"""A scripted model behind the vendors' HTTP APIs, so that the real SDKs and frameworks can be run."""

import json
import re

from harness import Server

LEDGER = "Customer: Zoë 😀\nLate fee charged: $35.00\nEarlier late fees: none\n"
FEE, FEE_QUOTE = "The late fee charged was $35.", "Late fee charged: $35.00"


def findings(case, quote=FEE_QUOTE):
    claim = {"text": FEE, "name": "fee", "value": 35, "citations": [{"source": f"{case}.ledger", "quote": quote}]}
    return "record_answer", json.dumps({"text": FEE, "claims": [claim]})


def reading(case):
    return "read_source", json.dumps({"source": f"{case}.ledger"})


def waiver(amount):
    return "waive_fee", f'{{"amount": {amount}}}'


class Model(Server):
    """Makes the calls of `script(case)` in turn, and then repeats the last tool's output."""

    def __init__(self):
        super().__init__()
        self.script = lambda case: [reading(case), findings(case), waiver("35.10")]
        self.requests = []

    @property
    def told(self):
        """The tools' outputs in the latest request."""
        return [json.loads(item["output"]) for item in self.requests[-1]["input"] if "output" in item]

    def respond(self, request, body):
        self.requests.append(json.loads(body))
        reply = self._anthropic() if request.path == "/v1/messages" else self._openai(body.decode())
        return 200, {"Content-Type": "application/json"}, json.dumps(reply).encode()

    def _openai(self, body):
        calls, done = self.script(re.search(r"Read (\S+)\.ledger", body)[1]), len(self.told)
        item = {"id": f"item{len(self.requests)}", "status": "completed"}
        if done < len(calls):
            name, arguments = calls[done]
            item |= {
                "type": "function_call",
                "call_id": f"call{len(self.requests)}",
                "name": name,
                "arguments": arguments,
            }
        else:
            text = {"type": "output_text", "text": json.dumps(self.told[-1]), "annotations": []}
            item |= {"type": "message", "role": "assistant", "content": [text]}
        return {
            "id": f"resp_{item['id']}",
            "object": "response",
            "created_at": 0,
            "model": "scripted",
            "output": [item],
        }

    def _anthropic(self):
        start = self.requests[-1]["messages"][0]["content"][0]["source"]["data"].index(FEE_QUOTE)
        citation = {"type": "char_location", "document_index": 0, "cited_text": FEE_QUOTE, "start_char_index": start}
        return {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "text", "text": FEE, "citations": [citation]}],
        }
