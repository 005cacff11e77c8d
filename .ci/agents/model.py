"""A scripted model on loopback, which speaks OpenAI's Responses and Chat APIs, Gemini's and Anthropic's.

Its script is a generator. That yields a Call for each turn, and is sent the next Turn.
"""
import dataclasses
import http.server
import json
import threading


@dataclasses.dataclass
class Call:
    tool: str
    arguments: dict | str


@dataclasses.dataclass
class Turn:
    tools: list[str]  # the names that the client offers, each as NAMESPACE.NAME if it has a namespace
    result: str  # every string in what the client sent back for the last call
    request: str


def strings(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(strings(item) for item in value)
    return value if isinstance(value, str) else ""


def since_last(messages, is_models):
    own = [i for i, message in enumerate(messages) if is_models(message)]
    return strings(messages[own[-1] + 1:]) if own else ""


class Responses:
    def read(self, body):
        listed = list(body.get("tools") or [])
        for item in body["input"]:
            listed += item.get("tools", [])
        tools = []
        for tool in listed:
            if tool["type"] == "namespace":
                tools += [tool["name"] + "." + inner["name"] for inner in tool["tools"]]
            else:
                tools.append(tool.get("name", tool["type"]))
        return tools, since_last(body["input"], lambda item: item.get("type", "").endswith("_call"))

    def events(self, call, key):
        if call is None:
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        elif call.tool == "tool_search":
            item = {"type": "tool_search_call", "call_id": key, "execution": "client", "arguments": call.arguments}
        elif isinstance(call.arguments, str):
            item = {"type": "custom_tool_call", "call_id": key, "name": call.tool.split(".")[-1], "input": call.arguments}
        else:
            namespace, _, name = call.tool.rpartition(".")
            item = {"type": "function_call", "call_id": key, "name": name, "arguments": json.dumps(call.arguments)}
            if namespace:
                item["namespace"] = namespace
        return [{"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": {"id": key}}]


class Chat:
    def read(self, body):
        tools = [tool["function"]["name"] for tool in body.get("tools", [])]
        return tools, since_last(body["messages"], lambda message: message["role"] == "assistant")

    def events(self, call, key):
        delta, reason = {"role": "assistant", "content": "Done."}, "stop"
        if call:
            function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
            delta = {"role": "assistant", "tool_calls": [{"index": 0, "id": key, "type": "function", "function": function}]}
            reason = "tool_calls"
        return [{"id": key, "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}]


class Gemini:
    def read(self, body):
        tools = [tool["name"] for group in body.get("tools", []) for tool in group.get("functionDeclarations", [])]
        return tools, since_last(body.get("contents", []), lambda content: content["role"] == "model")

    def events(self, call, _):
        part = {"functionCall": {"name": call.tool, "args": call.arguments}} if call else {"text": "Done."}
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


class Anthropic:
    def read(self, body):
        tools = [tool["name"] for tool in body.get("tools", [])]
        return tools, since_last(body["messages"], lambda message: message["role"] == "assistant")

    def events(self, call, key):
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}, "end_turn"
        if call:
            block = {"type": "tool_use", "id": key, "name": call.tool, "input": {}}
            delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}, "tool_use"
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": key, "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]


APIS = {"/responses": Responses(), "/chat/completions": Chat(), "GenerateContent": Gemini(), "/messages": Anthropic()}


class Model(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.follow(None)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def follow(self, script):
        """script takes the first Turn, and returns the generator."""
        self.script, self.running, self.finished, self.failure, self.requests = script, None, False, None, []

    def next_call(self, turn):
        self.requests.append(turn.request)
        try:
            if self.running is None:
                self.running = self.script(turn)
                return next(self.running)
            return self.running.send(turn)
        except StopIteration:
            self.finished = True
        except AssertionError as failure:
            self.failure = self.failure or failure
        return None


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        api = next((api for end, api in APIS.items() if self.path.split("?")[0].endswith(end)), None)
        if api is None:
            return self.send_error(404)
        tools, result = api.read(json.loads(request))
        # A request with no tools is the client's own, such as for a title.
        call = self.server.next_call(Turn(tools, result, request)) if tools else None
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api.events(call, f"call_{len(self.server.requests)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
