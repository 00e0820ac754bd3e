"""Jobs on Ray. Each runs behind a mock proxy, which notes any request and forwards none."""

import os
import socket
import subprocess
import sys
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread

import psutil
import pytest

from spacy_relex import RelexError
from spacy_relex.extraction.local_ray import start_local_ray
from tests.extraction.jobs import start, wait_for_lines
from tests.helpers import ROOT, TOY, read, record, write


@pytest.fixture(autouse=True)
def requested(monkeypatch):
    """The requests of every process that a test starts. No host bypasses the proxy."""
    lines = []

    class Refuse(StreamRequestHandler):
        def handle(self):
            lines.append(self.rfile.readline().decode().strip())
            self.wfile.write(b"HTTP/1.0 403 Forbidden\r\n\r\n")

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with ThreadingTCPServer(("127.0.0.1", 0), Refuse) as server:
        for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_address[1]}")
        monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        Thread(target=server.serve_forever, daemon=True).start()
        yield lines
        server.shutdown()


def test_the_mock_catches_a_request_made_as_ray_makes_them(requested):
    script = "import requests; assert requests.get('http://nowhere.invalid/a').status_code == 403"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert requested == ["GET http://nowhere.invalid/a HTTP/1.1"]


def test_a_local_ray_asks_for_no_host_and_survives_a_killed_worker(saved, job, tmp_path, requested):
    output = tmp_path / "out.jsonl"
    process = start(saved, job[0], "--ray", output)
    wait_for_lines(process, output)
    family = {
        each: " ".join(each.cmdline())
        for each in psutil.Process(process.pid).children(recursive=True)
    }
    next(
        each
        for each, command in family.items()
        if command.startswith("ray::") and "Agent" not in command
    ).kill()
    pids = {process.pid, *(each.pid for each in family)}
    ends = {
        address.ip.removeprefix("::ffff:")
        for each in psutil.net_connections()
        if each.pid in pids
        for address in (each.laddr, each.raddr)
        if address
    }
    assert process.wait(180) == 0
    assert (requested, ends) == ([], {"127.0.0.1"})
    assert not any("dashboard.py" in command for command in family.values())
    assert output.read_bytes() == job[1]


SERVER = """
import sys, ray
from ray.util.client.server.server import serve
from spacy_relex.extraction.local_ray import start_local_ray
start_local_ray()
server = serve("127.0.0.1", int(sys.argv[1]))
print("ready", flush=True)
sys.stdin.read()
"""
CLIENT = """
import sys
from spacy_relex import cli, extraction
from tests.extraction.jobs import load_mortal
extraction._load = load_mortal
cli.main()
"""


@pytest.mark.slow
def test_through_rays_client_a_record_that_kills_its_worker_fails_alone(saved, tmp_path, requested):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SERVER, str(port)], **pipes) as server:
        assert server.stdout.readline() == "ready\n"
        # Each halving costs the start of a new worker, so there are only two records.
        corpus = write(tmp_path / "a.jsonl", [TOY[0], record("deadly")])
        paths = saved, corpus, tmp_path / "out.jsonl"
        command = [
            sys.executable,
            "-c",
            CLIENT,
            "extract",
            *paths,
            "--ray",
            f"ray://127.0.0.1:{port}",
        ]
        result = subprocess.run(command, capture_output=True, text=True, timeout=180)
    assert "a.jsonl:2: the text kills its worker" in result.stderr
    assert [each["text"] for each in read(paths[2])] == [TOY[0].text]
    assert (result.returncode, requested) == (1, [])


def test_a_ray_that_cant_be_held_back_is_not_started(monkeypatch):
    monkeypatch.setattr("ray.init", None)
    monkeypatch.delattr("ray._private.node.Node.start_api_server")
    with pytest.raises(RelexError, match="can't be kept from contacting"):
        start_local_ray()
