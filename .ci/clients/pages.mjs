// Plays a client that draws pages, and a page in it, with the Apps extension's own libraries.
// Usage: node pages.mjs COMMAND...
import assert from "node:assert/strict";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { App } from "@modelcontextprotocol/ext-apps";
import * as host from "@modelcontextprotocol/ext-apps/app-bridge";

const [command, ...args] = process.argv.slice(2);
const info = { name: "pages", version: "1" };

async function connect(capabilities) {
  const client = new Client(info, { capabilities });
  await client.connect(new StdioClientTransport({ command, args }));
  return client;
}

async function assertKeptFromModel(client) {
  const found = await client.callTool({ name: "find_tool", arguments: { domain: "monitor" } });
  assert.match(found.content[0].text, /get-system-info/);
  assert.doesNotMatch(found.content[0].text, /poll-system-stats/);
  const run = await client.callTool({ name: "call_tool", arguments: { name: "monitor/poll-system-stats" } });
  assert.match(run.content[0].text, /not_found/);
}

const plain = await connect({});
await assertKeptFromModel(plain);
assert.deepEqual((await plain.listTools()).tools.map((t) => t.name), ["find_tool", "read_tool", "call_tool"]);
await plain.close();

const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: [host.RESOURCE_MIME_TYPE] } };
const client = await connect({ extensions });
await assertKeptFromModel(client);
const { tools } = await client.listTools();
const forModel = tools.filter((t) => !host.isToolVisibilityAppOnly(t));
assert.deepEqual(forModel.map((t) => t.name), ["find_tool", "read_tool", "call_tool", "get-time", "get-system-info"]);
for (const tool of forModel.slice(3)) {
  const { contents } = await client.readResource({ uri: host.getToolUiResourceUri(tool) });
  assert.equal(contents[0].mimeType, host.RESOURCE_MIME_TYPE);
  assert.match(contents[0].text, /<html/);
}

const [hostEnd, pageEnd] = InMemoryTransport.createLinkedPair();
await new host.AppBridge(client, info, { serverTools: {} }).connect(hostEnd);
const page = new App(info, {}, { autoResize: false });
await page.connect(pageEnd);
assert.ok((await page.callServerTool({ name: "poll-system-stats", arguments: {} })).structuredContent.memory);
assert.ok((await page.callServerTool({ name: "get-time", arguments: {} })).structuredContent.time);
await client.close();
