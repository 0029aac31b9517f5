// The official TypeScript clients against order-status and the fixture.
//
//   node node_clients.mjs FOLDER_OF_BINARIES

import assert from "node:assert/strict";
import { join } from "node:path";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const identity = { name: "interop", version: "1" };
const capabilities = { elicitation: { form: {} } };

function confirm({ params }) {
  assert.equal(params.message, "Remove Emma?");
  return { action: "accept", content: { sure: true } };
}

async function connect(command, mode, revision) {
  const client = new Client(identity, { capabilities, versionNegotiation: { mode } });
  client.setRequestHandler("elicitation/create", confirm);
  await client.connect(new StdioClientTransport({ command }));
  assert.equal(client.getNegotiatedProtocolVersion(), revision);
  const call = (name, args, options) => client.callTool({ name, arguments: args }, options);
  return { client, call, isStateless: mode === "auto" };
}

async function connectOld(command) {
  const client = new OldClient(identity, { capabilities });
  client.setRequestHandler(ElicitRequestSchema, confirm);
  await client.connect(new OldTransport({ command }));
  const call = (name, args, options) => client.callTool({ name, arguments: args }, undefined, options);
  return { client, call, isStateless: false };
}

async function checkOrderStatus({ client, call }) {
  assert.equal((await client.listTools()).tools[0].name, "queryOrderStatus");
  const { content } = await call("queryOrderStatus", { orderNo: "25070601" });
  assert.equal(content[0].text, "订单号：25070601，订单状态：已发货");
}

async function checkFixture({ client, call, isStateless }) {
  assert.equal((await client.listTools()).tools.length, 12);
  // The clients validate these against their output schemas.
  assert.deepEqual((await call("find", { title: "Emma" })).structuredContent, { title: "Emma", year: null });
  const years = [1815, 1965];
  assert.deepEqual((await call("years")).structuredContent, isStateless ? years : { result: years });
  assert.equal((await call("find", { title: "Dune" })).isError, true);
  const kinds = (await call("media")).content.map((block) => block.type);
  assert.deepEqual(kinds, ["text", "image", "audio", "resource_link", "resource"]);
  assert.equal((await call("remove", { title: "Emma" })).content[0].text, "Removed Emma");

  const reports = [];
  await call("count", { linger: true }, { onprogress: ({ progress }) => reports.push(progress) });
  assert.deepEqual(reports, [1, 2]);

  assert.equal((await client.listResources()).resources[0].uri, "shop://hours");
  assert.equal((await client.readResource({ uri: "book://Emma" })).contents[0].text, '{"title":"Emma","year":1815}');
  assert.equal((await client.listPrompts()).prompts[0].name, "review");
  const { messages } = await client.getPrompt({ name: "review", arguments: { title: "Emma", tone: "harsh" } });
  assert.equal(messages[0].content.text, "Review Emma harshly.");
  const ref = { type: "ref/prompt", name: "review" };
  const { completion } = await client.complete({ ref, argument: { name: "tone", value: "h" } });
  assert.deepEqual(completion.values, ["harsh"]);
}

const clients = {
  "client 2.x on 2026-07-28": (command) => connect(command, "auto", "2026-07-28"),
  "client 2.x on 2025-11-25": (command) => connect(command, "legacy", "2025-11-25"),
  "sdk 1.x": connectOld,
};
const checks = { "order-status": checkOrderStatus, "feature-server": checkFixture };

for (const [name, open] of Object.entries(clients)) {
  for (const [binary, check] of Object.entries(checks)) {
    const session = await open(join(process.argv[2], binary));
    try {
      await check(session);
    } finally {
      await session.client.close();
    }
    console.log(`ok: ${name} with ${binary}`);
  }
}
