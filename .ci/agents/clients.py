"""The real clients: how each is set up, run unattended, and run with a person who says yes to every prompt."""
import contextlib
import json
import subprocess
import threading

LIMIT = 240  # seconds for one run


@contextlib.contextmanager
def started(home, command):
    """Yields a function that sends a JSON line to the program, and the JSON lines that it prints."""
    with open(home.path / "client.log", "a") as log:
        child = subprocess.Popen(command, env=home.env, cwd=home.work, text=True,
                                 stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
    timer = threading.Timer(LIMIT, child.kill)
    timer.start()

    def send(message):
        child.stdin.write(json.dumps(message) + "\n")
        child.stdin.flush()

    try:
        yield send, (json.loads(line) for line in child.stdout if line.startswith("{"))
    finally:
        timer.cancel()
        child.stdin.close()
        child.terminate()
        child.wait()


class Peer:
    """JSON-RPC with a client. answer gives the result for each request that the client makes."""

    def __init__(self, send, messages, answer):
        self.send, self.messages, self.answer, self.count = send, messages, answer, 0

    def request(self, method, **params):
        self.count += 1
        self.send({"jsonrpc": "2.0", "id": self.count, "method": method, "params": params})
        reply = self.until(lambda message: "method" not in message and message["id"] == self.count)
        assert "result" in reply, reply
        return reply["result"]

    def until(self, wanted):
        for message in self.messages:
            if "method" in message and "id" in message:
                self.send({"jsonrpc": "2.0", "id": message["id"], "result": self.answer(message["params"])})
            if wanted(message):
                return message
        raise AssertionError("the client ended early")


def attend_acp(home, command, prompts):
    """Drives a client through the Agent Client Protocol, as an editor does."""

    def answer(params):
        prompts.append(json.dumps(params["toolCall"]))
        once = next(option for option in params["options"] if option["kind"] == "allow_once")
        return {"outcome": {"outcome": "selected", "optionId": once["optionId"]}}

    with started(home, command) as (send, messages):
        peer = Peer(send, messages, answer)
        peer.request("initialize", protocolVersion=1, clientCapabilities={})
        session = peer.request("session/new", cwd=str(home.work), mcpServers=[])["sessionId"]
        peer.request("session/prompt", sessionId=session, prompt=[{"type": "text", "text": "Go."}])


class Codex:
    name, file = "codex", ".codex/config.toml"
    unattended = ["codex", "exec", "-m", "gpt-5.5", "Go."]
    scripting = ["codex", "exec", "-m", "gpt-6.2-sol", "Go."]
    bypassing = ["codex", "exec", "-m", "gpt-5.5", "--dangerously-bypass-approvals-and-sandbox", "Go."]

    def full_name(self, server, tool):
        return f"mcp__{server}.{tool.replace('-', '_')}"

    def set_up(self, home, url, servers, setup):
        if setup == "ruled":
            servers["fs"] |= {"disabled_tools": ["move_file"], "tools.read_text_file.approval_mode": "prompt"}
            servers["git"] |= {"default_tools_approval_mode": "approve"}
            servers["demo"] |= {"default_tools_approval_mode": "writes"}
            servers["time"] |= {"enabled": False}
        tables = {
            "analytics": {"enabled": False},
            "model_providers.scripted": {"name": "scripted", "base_url": url, "env_key": "MODEL_KEY", "wire_api": "responses"},
            f'projects."{home.work}"': {"trust_level": "trusted"},
        }
        tables |= {f"mcp_servers.{name}": entry | {"required": True, "startup_timeout_sec": 90} for name, entry in servers.items()}
        text = 'model_provider = "scripted"\ncheck_for_update_on_startup = false\n'
        for name, table in tables.items():
            text += f"\n[{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
        home.write(self.file, text)

    def attend(self, home, prompts):
        def answer(params):
            prompts.append(json.dumps(params))
            fields = params.get("requestedSchema", {}).get("properties", {})
            return {"action": "accept", "content": dict.fromkeys(fields, True)}

        with started(home, ["codex", "app-server"]) as (send, messages):
            peer = Peer(send, messages, answer)
            peer.request("initialize", clientInfo={"name": "test", "version": "1"})
            thread = peer.request("thread/start", model="gpt-5.5", approvalPolicy="on-request")["thread"]["id"]
            peer.request("turn/start", threadId=thread, input=[{"type": "text", "text": "Go."}])
            peer.until(lambda message: message.get("method") == "turn/completed")


class Gemini:
    name, file = "gemini", ".gemini/settings.json"
    unattended = ["gemini", "-m", "gemini-2.5-pro", "-p", "Go."]
    bypassing = unattended + ["--approval-mode", "yolo"]

    def full_name(self, server, tool):
        return f"mcp_{server}_{tool}"

    def set_up(self, home, url, servers, setup):
        home.env |= {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": url}
        settings = {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"disableLoopDetection": True},
            "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
            "mcpServers": servers,
        }
        if setup == "trusted":
            for entry in servers.values():
                entry["trust"] = True
        elif setup == "ruled":
            servers["demo"]["trust"] = True
            settings["tools"] = {"allowed": ["mcp_fs_*", "mcp_git_git_status"], "exclude": ["move_file"]}
            home.write(".gemini/mcp-server-enablement.json", '{"time": {"enabled": false}}')
            home.write(".gemini/policies/own.toml",
                       '[[rule]]\nmcpName = "fs"\ntoolName = "edit_file"\ndecision = "ask_user"\npriority = 500\n')
        home.write(self.file, json.dumps(settings, indent=2))

    def attend(self, home, prompts):
        attend_acp(home, ["gemini", "-m", "gemini-2.5-pro", "--acp"], prompts)


class OpenCode:
    name, file = "opencode", ".config/opencode/opencode.json"
    unattended = ["opencode", "run", "Go."]

    def full_name(self, server, tool):
        return f"{server}_{tool}"

    def set_up(self, home, url, servers, setup):
        for feature in "AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD":
            home.env["OPENCODE_DISABLE_" + feature] = "1"
        model = {"modalities": {"input": ["text", "image"], "output": ["text"]}}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": url}, "models": {"one": model}}
        settings = {
            "$schema": "https://opencode.ai/config.json",
            "share": "disabled",
            "model": "scripted/one",
            "provider": {"scripted": provider},
            "experimental": {"continue_loop_on_deny": True},
            "mcp": {name: {"type": "local", "command": [entry["command"], *entry["args"]]} for name, entry in servers.items()},
        }
        if setup == "ruled":
            settings["mcp"]["time"]["enabled"] = False
            settings["tools"] = {"fs_move_*": False}
            settings["permission"] = {"fs_edit_file": "ask", "git_git_create_*": "ask"}
        home.write(self.file, json.dumps(settings, indent=2))

    def attend(self, home, prompts):
        attend_acp(home, ["opencode", "acp"], prompts)


class ClaudeCode:
    name, file = "claude-code", ".claude.json"
    unattended = ["claude", "--permission-mode", "default", "-p", "Go."]

    def full_name(self, server, tool):
        return f"mcp__{server}__{tool}"

    def set_up(self, home, url, servers, setup):
        home.env |= {"ANTHROPIC_API_KEY": "none", "ANTHROPIC_BASE_URL": url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        # On a busy machine it would otherwise begin before its servers have started.
        home.env |= {"MCP_CONNECTION_NONBLOCKING": "false", "MCP_CONNECT_TIMEOUT_MS": "90000", "MCP_TIMEOUT": "90000"}
        if setup == "ruled":
            permissions = {
                "allow": ["mcp__fs", "mcp__git__git_status"],
                "ask": ["mcp__fs__edit_file"],
                "deny": ["mcp__fs__move_*", "mcp__time"],
            }
            home.write(".claude/settings.json", json.dumps({"permissions": permissions}, indent=2))
        home.write(self.file, json.dumps({"mcpServers": servers}, indent=2))

    def attend(self, home, prompts):
        command = ["claude", "--permission-mode", "default", "-p", "--verbose", "--permission-prompt-tool", "stdio",
                   "--input-format", "stream-json", "--output-format", "stream-json"]
        with started(home, command) as (send, messages):
            send({"type": "user", "message": {"role": "user", "content": "Go."}})
            for message in messages:
                if message["type"] == "result":
                    return
                if message["type"] == "control_request":
                    prompts.append(json.dumps(message["request"]))
                    allow = {"behavior": "allow", "updatedInput": message["request"]["input"]}
                    send({"type": "control_response",
                          "response": {"subtype": "success", "request_id": message["request_id"], "response": allow}})
