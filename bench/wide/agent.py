"""Times one run through the Python client. The work comes as JSON on standard input."""

import json
import sys
import time

import countersign

work = json.load(sys.stdin)
with countersign.Client(work["url"], token=work["token"]) as client:
    began = time.perf_counter()
    with client.run("story", "Assess it.") as run:
        run.read("story.payslip")
        run.read("story.ledger")
        for _ in range(work["batches"]):
            run.record(*work["events"])
        run.answer(work["answer"]["text"], work["answer"]["claims"])
    print(f"{time.perf_counter() - began:.6f}s")
