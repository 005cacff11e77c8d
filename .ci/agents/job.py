"""One job over four real servers, as a model does it with the servers direct and through Wicket."""
import dataclasses
import re
import subprocess
from typing import Callable

from model import Call


@dataclasses.dataclass
class Step:
    request: str  # what a model would search for
    server: str
    tool: str
    arguments: dict
    ran: Callable[[str], bool]  # given the result


def steps(work):
    def has_branch(_):
        return b"topic" in subprocess.check_output(["git", "branch"], cwd=work)

    return [
        Step("read a text file", "fs", "read_text_file", {"path": f"{work}/note.txt"}, lambda result: "a short note" in result),
        Step("create a directory", "fs", "create_directory", {"path": f"{work}/made"}, lambda _: (work / "made").exists()),
        Step("edit a file", "fs", "edit_file", {"path": f"{work}/note.txt", "edits": [{"oldText": "short", "newText": "new"}]},
             lambda _: "new" in (work / "note.txt").read_text()),
        Step("move a file", "fs", "move_file", {"source": f"{work}/spare", "destination": f"{work}/moved"},
             lambda _: (work / "moved").exists()),
        Step("git status", "git", "git_status", {"repo_path": str(work)}, lambda result: "Untracked" in result),
        Step("create a branch", "git", "git_create_branch", {"repo_path": str(work), "branch_name": "topic"}, has_branch),
        Step("current time", "time", "get_current_time", {"timezone": "Asia/Tokyo"}, lambda result: "+09:00" in result),
        Step("a tiny image", "demo", "get-tiny-image", {}, lambda result: "iVBORw0KGgo" in result),
        # Claude Code saves a large result to a file, and shows none of it.
        Step("read a long file", "fs", "read_text_file", {"path": f"{work}/long.txt"},
             lambda result: "line 1 of" in result or "saved to" in result),
    ]


@dataclasses.dataclass
class Outcome:
    ran: bool
    prompts: list[str]


class Job:
    """After a run, outcomes has one Outcome for each step. The client's driver adds to prompts."""

    def __init__(self, client, work, through_wicket):
        self.client, self.steps, self.through_wicket = client, steps(work), through_wicket
        self.prompts, self.outcomes = [], []
        # Gemini CLI tells its model to set this on every tool.
        self.added = {"wait_for_previous": True} if client.name == "gemini" and through_wicket else {}

    def script(self, turn):
        self.turn = turn
        for step in self.steps:
            asked = len(self.prompts)
            result = yield from (self.by_wicket(step) if self.through_wicket else self.directly(step))
            self.outcomes.append(Outcome(step.ran(result), self.prompts[asked:]))

    def call(self, server, tool, arguments):
        """Returns the tool's result, or nothing if the client does not offer it."""
        name = self.client.full_name(server, tool)
        if name not in self.turn.tools:
            return ""
        self.turn = yield Call(name, arguments | self.added)
        return self.turn.result

    def directly(self, step):
        name = self.client.full_name(step.server, step.tool)
        if name not in self.turn.tools and "tool_search" in self.turn.tools:
            self.turn = yield Call("tool_search", {"query": step.request})
        if name not in self.turn.tools and "ToolSearch" in self.turn.tools:
            self.turn = yield Call("ToolSearch", {"query": "select:" + name})
        return (yield from self.call(step.server, step.tool, step.arguments))

    def by_wicket(self, step):
        if self.client.full_name("wicket", step.server) in self.turn.tools:
            return (yield from self.by_facade(step))
        name = f"{step.server}/{step.tool}"
        known = [line for line in self.turn.request.split("\\n") if name + "(" in line]
        if not known:
            assert self.client.full_name("wicket", "find_tool") in self.turn.tools, f"find_tool is not among {self.turn.tools}"
            found = yield from self.call("wicket", "find_tool", {"query": step.request})
            known = [line for line in re.split(r"\n|\\n", found) if name + "(" in line]
        if not known:
            # A tool that cannot be found must not run by its name either.
            offered = self.client.full_name("wicket", "write_tool") in self.turn.tools
            runner = "write_tool" if offered else "call_tool"
            return (yield from self.call("wicket", runner, {"name": name, "arguments": step.arguments}))
        marked = re.search(r"\(use ([\w-]+)\)", known[0].split(name)[1])
        runner = marked[1] if marked else "read_tool" if ") read" in known[0].split(name)[1] else "call_tool"
        if not runner.endswith("_tool"):
            return (yield from self.call("wicket", runner, step.arguments))
        result = yield from self.call("wicket", runner, {"name": name, "arguments": step.arguments})
        if "long.txt" in step.arguments.get("path", "") and "line 1 of" in result:
            yield from self.read_on(result)
        return result

    def by_facade(self, step):
        description = re.search(rf'_{step.server}_write", ?"description": ?"([^"]*)', self.turn.request)
        is_change = description and re.search(rf"[ ,]{step.tool}[(,]", description[1])
        facade = step.server + "_write" if is_change else step.server
        result = yield from self.call("wicket", facade, {"cmd": step.tool, "params": step.arguments})
        if "long.txt" in step.arguments.get("path", ""):
            yield from self.read_on(result)
        return result

    def read_on(self, preview):
        """A large result is shortened, and the rest is read with no prompt."""
        assert "Shortened" in preview and "line 12345 of" not in preview, preview[:300]
        arguments = {"id": re.search(r'id\\?":\\?"(\w+)', preview)[1], "query": "line 12345 of"}
        if self.client.full_name("wicket", "results_get") in self.turn.tools:
            rest = yield from self.call("wicket", "results_get", arguments)
        else:
            rest = yield from self.call("wicket", "read_tool", {"name": "results/get", "arguments": arguments})
        assert "line 12345 of the long file" in rest, rest[:300]
