"""Borrows a tab, clicks its Save button and returns it, with the official Python SDK."""

import asyncio
import json
import os
import re
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


async def main(modern, tab, command=None, url=None, token=None):
    if url:
        http = httpx2.AsyncClient(headers={"authorization": f"Bearer {token}"}, timeout=120, trust_env=False)
        server = streamable_http_client(url, http_client=http)
    else:
        server = StdioServerParameters(command=command, args=["mcp"], env=dict(os.environ))
    async with Client(server, mode="auto" if modern else "legacy") as client:

        async def call(name, **arguments):
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result.content[0].text
            return result.content[0].text

        tools = (await client.list_tools()).tools
        session = await call("session", action="start")
        await call("tab_borrow", session=session, tab=tab)
        target = re.search(r'@(e\d+) button "Save"', await call("observe", session=session))[1]
        await call("pointer", action="click", session=session, target=target)
        returned = await call("tab", action="return", session=session, tab=tab)
        await call("session", action="stop", session=session)
        print(json.dumps({"version": client.protocol_version, "tools": len(tools), "returned": returned}))


asyncio.run(main(**json.loads(sys.argv[1])))
