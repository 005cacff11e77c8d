"""Starts Gitea and other servers on loopback, and Wicket in front of them."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request

NOBODY = 65534
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))

GITEA_CONFIG = """\
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Error
"""


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def clean_environment(home):
    return {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(home)}


@contextlib.contextmanager
def serving(command, ready, **options):
    """Runs a server, from when the address `ready` answers."""
    process = subprocess.Popen(command, **options)
    try:
        while True:
            with contextlib.suppress(OSError), DIRECT.open(ready, timeout=10):
                break
            assert process.poll() is None, f"{command[0]} has ended"
            time.sleep(0.1)
        yield
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def gitea(program, work):
    """Yields the address of a new Gitea, and a token of its user "sam"."""
    home, port = work / "gitea", free_port()
    home.mkdir()
    (home / "app.ini").write_text(GITEA_CONFIG.format(port=port))
    options = {"env": clean_environment(home), "cwd": home}
    if os.getuid() == 0:  # Gitea refuses root, and nobody else can reach root's cache
        program = shutil.copy(program, home)
        work.chmod(0o755)
        for path in (home, home / "app.ini"):
            os.chown(path, NOBODY, NOBODY)
        options.update(user=NOBODY, group=NOBODY)
        options["env"]["USER"] = "nobody"
    command = [program, "--work-path", home, "--config", home / "app.ini"]

    def run(line):
        return subprocess.run(command + line.split(), check=True, stdout=subprocess.PIPE, text=True, **options).stdout

    run("migrate")
    run("admin user create --username sam --email sam@example.com --random-password --admin")
    token = run("admin user generate-access-token --username sam --scopes all --raw").split()[-1]
    address = f"http://127.0.0.1:{port}"
    with serving(command + ["web"], address + "/api/healthz", stdout=subprocess.DEVNULL, **options):
        yield address, token


class Client:
    """An MCP client of `wicket serve`. It keeps every line that Wicket sends."""

    def __init__(self, command, environment):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, env=environment, text=True, **pipes)
        self.heard = []
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "job", "version": "1"}}
        self.greeting = self.request("initialize", hello)
        self.send({"method": "notifications/initialized"})

    def send(self, message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def request(self, method, params):
        self.send({"id": len(self.heard), "method": method, "params": params})
        for line in self.process.stdout:
            self.heard.append(line)
            if "id" in (reply := json.loads(line)):
                assert "result" in reply, line
                return reply["result"]
        raise EOFError("Wicket has ended")

    def tool(self, tool, /, **arguments):
        return self.request("tools/call", {"name": tool, "arguments": arguments})

    def close(self):
        self.process.stdin.close()
        self.process.wait()
