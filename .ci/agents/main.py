"""Takes real clients through import, install, a job and uninstall, and compares the job with and without Wicket.

It expects to have loopback alone, and the clients, the servers and wicket on the PATH.
"""
import fcntl
import json
import os
import pathlib
import shutil
import socket
import struct
import subprocess
import sys
import tempfile

import clients
from job import Job
from model import Call, Model

HERE = pathlib.Path(__file__).parent


class Home:
    """A new user's home folder, with a client that has four real servers."""

    def __init__(self, root, client, model, setup):
        self.client, self.model = client, model
        self.path = pathlib.Path(tempfile.mkdtemp(dir=root)).resolve()
        self.work = self.path / "work"
        self.env = {"HOME": str(self.path), "PATH": os.environ["PATH"], "MODEL_KEY": "none", "WICKET_KEYRING": "off"}
        self.clear_work()
        servers = {
            "fs": ["mcp-server-filesystem", str(self.work)],
            "git": ["mcp-server-git"],
            "time": ["mcp-server-time"],
            "demo": ["mcp-server-everything"],
        }
        if setup == "crowded":  # with servers that the job does not use
            servers |= {"notion": ["notion-mcp-server"], "browser": ["playwright-mcp"]}
        entries = {name: {"command": shutil.which(words[0]), "args": words[1:]} for name, words in servers.items()}
        client.set_up(self, model.url, entries, setup)

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def clear_work(self):
        shutil.rmtree(self.work, ignore_errors=True)
        self.write("work/note.txt", "a short note\n")
        self.write("work/spare", "")
        self.write("work/long.txt", "".join(f"line {n} of the long file\n" for n in range(1, 20_001)))
        self.run("git", "init", "--quiet")
        self.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Start")

    def run(self, *command):
        done = subprocess.run(command, env=self.env, cwd=self.work, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, timeout=clients.LIMIT)
        assert done.returncode == 0, f"{command}: {done.stdout[-2000:]}{done.stderr[-2000:]}"
        return done.stdout

    def play(self, script, start):
        self.clear_work()
        self.model.follow(script)
        start()
        if self.model.failure:
            raise self.model.failure
        assert self.model.finished, f"the client stopped after {len(self.model.requests)} turns"

    def do_job(self, mode, through_wicket):
        job = Job(self.client, self.work, through_wicket)
        if mode == "attended":
            self.play(job.script, lambda: self.client.attend(self, job.prompts))
        else:
            self.play(job.script, lambda: self.run(*getattr(self.client, mode)))
        job.requests = self.model.requests
        return job

    def settings(self):
        files = [self.path / self.client.file, self.path / ".claude/settings.json", *self.path.glob(".gemini/policies/*")]
        texts = {path: path.read_text() for path in files if path.exists()}
        # Claude Code keeps its own state beside its servers.
        return {path: json.loads(text)["mcpServers"] if path.name == ".claude.json" else text for path, text in texts.items()}


def tokens(requests):
    count = subprocess.run(["count-tokens"], input="\n".join(requests), capture_output=True, text=True, check=True)
    return int(count.stdout)


def compare(label, before, after):
    for step, direct, wicket in zip(before.steps, before.outcomes, after.outcomes, strict=True):
        facts = f"{label}: {step.request}: direct {direct}, through Wicket {wicket}"
        assert (direct.ran, len(direct.prompts)) == (wicket.ran, len(wicket.prompts)), facts
        assert all(step.tool in prompt for prompt in wicket.prompts), "a prompt does not name the tool; " + facts
    ran = sum(outcome.ran for outcome in after.outcomes)
    print(f"{label}: {ran} of {len(after.steps)} calls run and {len(after.prompts)} prompt, as without Wicket; "
          f"turns {len(before.requests)} to {len(after.requests)}, tokens {tokens(before.requests)} to {tokens(after.requests)}")


def check(home, setup, modes, also):
    label = f"{home.client.name} {setup}"
    before = {mode: home.do_job(mode, through_wicket=False) for mode in modes}
    if "attended" in before:
        assert sum(outcome.ran for outcome in before["attended"].outcomes) >= 7, f"{label}: the job fails without Wicket"
    scripts = [check_more(home) for check_more in also]
    for script in scripts:
        next(script)
    original = home.settings()
    home.run("wicket", "import")
    home.run("wicket", "install", home.client.name, *(["--expose", "facade"] if setup == "facades" else []))
    for mode in modes:
        compare(f"{label}, {mode}", before[mode], home.do_job(mode, through_wicket=True))
    for script in scripts:
        next(script, None)
    home.run("wicket", "uninstall", home.client.name)
    assert home.settings() == original, home.settings()


# Each of these further checks yields where Wicket is installed.

def codex_finds_as_much(home):
    cases = [line.split("\t") for line in (HERE / "requests.tsv").read_text().splitlines() if not line.startswith("#")]

    def found_by(tool):
        found = []

        def script(_):
            for request, wanted in cases:
                turn = yield Call(tool, {"query": request})
                names = [line.split("(")[0].split("/")[-1].replace("-", "_") for line in turn.result.splitlines()]
                found.append(wanted.replace("-", "_") in names)

        home.play(script, lambda: home.run(*home.client.unattended))
        return sum(found)

    direct = found_by("tool_search")
    yield
    wicket = found_by("mcp__wicket.find_tool")
    print(f"codex: one search finds the tool for {wicket} of {len(cases)} requests, and for {direct} without Wicket")
    assert wicket >= direct > 0


def codex_scripts_get_whole_results(home):
    def script(_):
        arguments = json.dumps({"name": "fs/read_text_file", "arguments": {"path": f"{home.work}/long.txt"}})
        code = f"const r = await tools.mcp__wicket__read_tool({arguments}); text(r.content[0].text.split('\\n')[12344])"
        turn = yield Call("exec", code)
        assert "line 12345 of the long file" in turn.result, turn.result

    yield
    home.play(script, lambda: home.run(*home.client.scripting))


def an_ask_scope_prompts_once(home):
    def script(_):
        found = yield Call("mcp__wicket.find_tool", {"name": "fs/write_file"})
        assert "(use write_tool)" in found.result, found.result
        arguments = {"path": f"{home.work}/written", "content": "x"}
        yield Call("mcp__wicket.write_tool", {"name": "fs/write_file", "arguments": arguments})

    yield
    config = home.path / ".config/wicket/config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"profiles": {"careful": {"ask": ["fs/write_file"]}}}))
    home.run("wicket", "install", "codex", "--profile", "careful")
    prompts = []
    home.play(script, lambda: home.client.attend(home, prompts))
    assert len(prompts) == 1 and "fs/write_file" in prompts[0] and (home.work / "written").exists(), prompts


def gemini_takes_any_selection(home):
    def script(_):
        for selection, wanted in ("[.]", "Successfully wrote"), (".", "Successfully wrote"), ("6 * 7", "42"):
            arguments = {"path": f"{home.work}/written", "content": "x"}
            turn = yield Call("mcp_wicket_call_tool", {"name": "fs/write_file", "arguments": arguments, "select": selection})
            assert wanted in turn.result and "invalid" not in turn.result.lower(), turn.result

    yield
    home.play(script, lambda: home.run(*home.client.unattended))


def main():
    set_flags, up = 0x8914, 0x41
    fcntl.ioctl(socket.socket(), set_flags, struct.pack("16sH22x", b"lo", up))
    model = Model()
    codex, gemini, opencode, claude = clients.Codex(), clients.Gemini(), clients.OpenCode(), clients.ClaudeCode()
    runs = [
        (codex, "plain", ["attended", "unattended"], [codex_finds_as_much, codex_scripts_get_whole_results, an_ask_scope_prompts_once]),
        (codex, "ruled", ["attended", "unattended", "bypassing"], []),
        (gemini, "plain", ["attended"], []),
        (gemini, "trusted", ["unattended"], [gemini_takes_any_selection]),
        (gemini, "ruled", ["attended", "unattended", "bypassing"], []),
        (opencode, "plain", ["unattended"], []),
        (opencode, "facades", ["unattended"], []),
        (opencode, "crowded", ["unattended"], []),
        (opencode, "ruled", ["attended", "unattended"], []),
        (claude, "plain", ["attended"], []),
        (claude, "ruled", ["attended", "unattended"], []),
    ]
    root, chosen = sys.argv[1], sys.argv[2:]
    for client, setup, modes, also in runs:
        if client.name in chosen or not chosen:
            check(Home(root, client, model, setup), setup, modes, also)


main()
