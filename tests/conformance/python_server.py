"""A server on the official Python SDK, for servers.js. Takes its port as the only argument."""

import sys

from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("python-sample", log_level="ERROR")


@server.tool()
def echo(message: str) -> str:
    return f"Echo: {message}"


@server.tool()
async def count(ctx: Context) -> str:
    await ctx.report_progress(1, 2)
    await ctx.report_progress(2, 2)
    return "Counted"


@server.resource("sample://greeting")
def greeting() -> str:
    return "Hello"


@server.prompt()
def greet() -> str:
    return "Say hello"


server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
