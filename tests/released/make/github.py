"""Answers on loopback as GitHub's REST API does for acme/app, and prints its address."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer

HEAD = "a" * 40
# As the fake of the integration tests describes a run of the workflow CI with one job.
DONE = {"status": "completed", "conclusion": "success"}
RUN = {"id": 1, "name": "CI", "head_sha": HEAD, "event": "push", "workflow_id": 140, "run_attempt": 1, **DONE}
REPLIES: dict[str, object] = {
    "pulls/7": {"head": {"sha": HEAD}, "state": "open"},
    f"compare/{HEAD}...{'b' * 40}": {"status": "ahead"},
    "actions/runs": {"total_count": 1, "workflow_runs": [RUN]},
    "actions/runs/1/jobs": {"total_count": 1, "jobs": [{"id": 1000, "name": "test", **DONE}]},
    "actions/runs/2": {**RUN, "id": 2, "conclusion": "failure"},
    "git/ref/tags/v1": {"ref": "refs/tags/v1", "object": {"type": "commit", "sha": HEAD}},
    "releases": [],
}
LIMITED = "git/ref/tags/limited"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        path = self.path.removeprefix("/repos/acme/app/").partition("?")[0]
        body = json.dumps(REPLIES.get(path, {})).encode()
        self.send_response(429 if path == LIMITED else 200 if path in REPLIES else 404)
        if path == LIMITED:
            self.send_header("retry-after", "3000")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


server = HTTPServer(("127.0.0.1", 0), Handler)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
