"""Serves the server whose command line is given through FastMCP's CodeMode."""

import sys

from fastmcp.client.transports import StdioTransport
from fastmcp.experimental.transforms.code_mode import CodeMode, GetSchemas, Search
from fastmcp.server import create_proxy

proxy = create_proxy(StdioTransport(sys.argv[1], sys.argv[2:], keep_alive=True))
# By default a search has no limit, and costs some 15,000 tokens.
proxy.add_transform(CodeMode(discovery_tools=[Search(default_limit=8), GetSchemas()]))
proxy.run(show_banner=False, log_level="ERROR")
