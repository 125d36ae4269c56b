"""Serve an entailment model on loopback, behind text-embeddings-inference's /predict protocol.

For measuring the nli evaluator. In production, run text-embeddings-inference itself.
"""

import argparse
import json
from collections.abc import Callable
from functools import lru_cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
MAX_TOKENS = 512

Predict = Callable[[str, str], list[dict[str, object]]]


class TooLongError(Exception):
    """The pair does not fit in the model's window."""


def load(name: str, dtype: str) -> Predict:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForSequenceClassification.from_pretrained(name, dtype=dtype).eval()

    @lru_cache(maxsize=20_000)
    def predict(premise: str, hypothesis: str) -> list[dict[str, object]]:
        tokens = tokenizer(premise, hypothesis, return_tensors="pt")
        if tokens["input_ids"].shape[1] > MAX_TOKENS:
            raise TooLongError
        with torch.inference_mode():
            scores = model(**tokens).logits[0].float().softmax(0).tolist()
        ranked = sorted(enumerate(scores), key=lambda item: -item[1])
        return [{"label": model.config.id2label[i], "score": score} for i, score in ranked]

    return predict


def handler(predict: Predict) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            if self.path != "/predict":
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            try:
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                premise, hypothesis = request["inputs"]
                reply = json.dumps(predict(premise, hypothesis)).encode()
            except TooLongError:
                self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"over {MAX_TOKENS} tokens")
            except (KeyError, TypeError, ValueError):
                self.send_error(HTTPStatus.UNPROCESSABLE_ENTITY, "inputs must be two strings")
            else:
                self.send_response(HTTPStatus.OK)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

    return Handler


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a hub name or a folder")
    parser.add_argument("--dtype", default="float32", choices=["float32", "bfloat16"])
    parser.add_argument("--port", type=int, default=8081)
    args = parser.parse_args()
    server = HTTPServer(("127.0.0.1", args.port), handler(load(args.model, args.dtype)))
    print(f"serving {args.model} at http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
