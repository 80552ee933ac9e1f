"""Drives an MCP server with the official client. Takes one JSON argument and prints what happened as JSON."""

import asyncio
import json
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def session(url, headers, mode, calls):
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        listing = await client.list_tools()
        results = [await client.call_tool(name, arguments) for name, arguments in calls]
        return {
            "version": client.protocol_version,
            "tools": [tool.name for tool in listing.tools],
            "results": [result.model_dump(mode="json", by_alias=True) for result in results],
        }


print(json.dumps(asyncio.run(session(**json.loads(sys.argv[1])))))
