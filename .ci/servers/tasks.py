"""The tools that the conformance suite's Tasks scenarios call, on FastMCP's implementation of the extension.

It serves stdio, or HTTP on loopback if it is given a port.
"""

import asyncio
import sys

import fastmcp
from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.tools.base import InputRequiredToolResult
from fastmcp.utilities.tasks import TaskConfig
from fastmcp_tasks import TasksExtension
from mcp.shared.exceptions import MCPError
from mcp_types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult

REQUIRED = TaskConfig(mode="required")


def ask(**fields: str) -> InputRequiredResult:
    """Asks one question for each field, whose value is its JSON type."""
    requests = {}
    for field, kind in fields.items():
        schema = {"type": "object", "properties": {field: {"type": kind}}}
        requests[field] = ElicitRequest(params=ElicitRequestFormParams(message=f"{field}?", requested_schema=schema))
    return InputRequiredResult(input_requests=requests)


class AskingFirst(TasksExtension):
    """FastMCP makes the task before a tool can ask anything, and one scenario wants the other order."""

    async def intercept_tool_call(self, params, context, call_next):
        if params.name == "test_tool_with_task":
            if not context.input_responses:
                return InputRequiredToolResult(ask(name="string"))
            params.arguments = context.input_responses["name"].content
        return await super().intercept_tool_call(params, context, call_next)


fastmcp.settings.check_for_updates = "off"
server = FastMCP("tasks")
server.add_extension(AskingFirst())


@server.tool
def greet(name: str) -> str:
    return f"Hello, {name}!"


@server.tool(task=True)
async def slow_compute(seconds: float, label: str = "") -> str:
    await asyncio.sleep(seconds)
    return f"{label} took {seconds} s"


@server.tool(task=REQUIRED)
async def failing_job() -> str:
    await asyncio.sleep(1)
    raise ToolError("the job failed")


@server.tool(task=True)
async def protocol_error_job() -> str:
    raise MCPError(code=-32603, message="the job broke down")


@server.tool(task=True)
async def confirm_delete(filename: str, ctx: Context) -> str | InputRequiredResult:
    if not ctx.input_responses:
        return ask(confirm="boolean")
    return f"{filename}: {ctx.input_responses['confirm'].action}"


@server.tool(task=True)
async def multi_input(ctx: Context) -> str | InputRequiredResult:
    if not ctx.input_responses:
        return ask(name="string", confirm="boolean")
    return f"{len(ctx.input_responses)} answers"


@server.tool(task=REQUIRED)
async def test_tool_with_task(name: str = "") -> str:
    return f"Hello, {name}!"


if len(sys.argv) > 1:
    server.run("http", host="127.0.0.1", port=int(sys.argv[1]), show_banner=False)
else:
    server.run(show_banner=False)
