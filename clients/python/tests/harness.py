"""The people, the network and the agent of a test."""

import functools
import inspect
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

from countersign import AsyncClient, exactjson

ROOT = Path(__file__).parents[3]
PAYSLIP = "Payslip for March 2026\nEmployee: Zoë 😀 Example\nGross monthly pay: $5,200.00\nNet monthly pay: $4,010.00\n"
INCOME = "Gross monthly pay is $5,200."
QUOTE = "Gross monthly pay: $5,200.00"


def income(case):
    citation = {"source": f"{case}.payslip", "quote": QUOTE}
    return {
        "text": INCOME,
        "claims": [{"text": INCOME, "name": "monthly_income", "value": 5200, "citations": [citation]}],
    }


def pending(client, case, alive=lambda: True):
    """Wait for the case's pending proposal."""
    for _ in range(2400):
        if found := client.proposals(case=case, status="pending"):
            return found[0]
        assert alive(), "the agent ended without a pending proposal"
        time.sleep(0.05)
    raise AssertionError("nothing was proposed")


class Stage:
    """What python_test.go does on request."""

    def __init__(self):
        self.http = httpx.Client(base_url=os.environ["STAGE_URL"], timeout=120)

    def __call__(self, cue, **members):
        response = self.http.post(cue, content=exactjson.dumps(members))
        assert response.is_success, response.text

    def approve(self, proposal):
        self("approve", proposal=proposal.id)

    def reject(self, proposal, reason="The income is too low."):
        self("reject", proposal=proposal.id, text=reason)

    def edit(self, proposal, args, action=None):
        self("edit", proposal=proposal.id, action=action or proposal.action, args=args)


class Agent:
    def __init__(self, kind, loop):
        self.kind, self.loop, self.clients = kind, loop, []

    def client(self, *args, **options):
        self.clients.append(self.kind(*args, **options))
        return self.clients[-1]

    def finish(self, value):
        return self.loop.run_until_complete(value) if inspect.isawaitable(value) else value

    def native(self, function):
        if self.kind is not AsyncClient:
            return function

        @functools.wraps(function)
        async def awaited(*args, **kwargs):
            return function(*args, **kwargs)

        return awaited

    def guard(self, action, client=None, **options):
        """Guard a function with a client of its own, as a new process would."""
        if "on_pending" in options:
            options["on_pending"] = self.native(options["on_pending"])

        def decorate(function):
            guarded = (client or self.client()).guard(action, **options)(self.native(function))
            return lambda *args, **kwargs: self.finish(guarded(*args, **kwargs))

        return decorate


class Server(ThreadingHTTPServer):
    """Answers on loopback with `respond(request, body)`: a status, headers and a body, or None to hang up."""

    def __init__(self):
        class Handler(BaseHTTPRequestHandler):
            def handle_any(request):
                reply = self.respond(request, request.rfile.read(int(request.headers.get("Content-Length", 0))))
                if reply is not None:
                    status, headers, body = reply
                    request.send_response_only(status)
                    for name, value in headers.items():
                        request.send_header(name, value)
                    request.end_headers()
                    request.wfile.write(body)

            do_GET = do_POST = do_PUT = handle_any

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class Proxy(Server):
    """Stands before the service. `fault(path, forward)` decides what becomes of each request."""

    http = httpx.Client(timeout=60)

    def __init__(self):
        super().__init__()
        self.fault = lambda path, forward: forward()

    def respond(self, request, body):
        def forward():
            url = os.environ["COUNTERSIGN_URL"] + request.path
            reply = self.http.request(request.command, url, content=body, headers=dict(request.headers))
            return reply.status_code, {k: v for k, v in reply.headers.items() if k.startswith("idem")}, reply.content

        return self.fault(request.path, forward)

    def lose_first_reply(self, suffix):
        lost = []

        def fault(path, forward):
            reply = forward()
            if path.endswith(suffix) and not lost:
                return lost.append(reply)
            return reply

        self.fault = fault
        return lost
