// The official MCP client and a real browser, from a bare URL to a revoked connection.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";

import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import axe from "axe-core";

import { consentUrl, launchBrowser, start } from "./support.mjs";

let server, browser, callback, port;

before(async () => {
  [server, browser] = [await start(), await launchBrowser()];
  await server.store.run("project", "create", "side-project");
  // As hosted clients do, the callback sends the browser on to another origin.
  callback = createServer((request, response) => {
    const { pathname, search } = new URL(request.url, "http://localhost");
    if (pathname === "/callback") response.writeHead(302, { location: `http://localhost:${port}/done${search}` });
    response.end("Connected");
  });
  await once(callback.listen(0, "127.0.0.1"), "listening");
  port = callback.address().port;
});

after(async () => {
  await browser?.close();
  await server?.close();
  callback?.close();
});

/** All that a client remembers between calls. */
function memory() {
  const saved = {};
  return {
    saved,
    redirectUrl: `http://127.0.0.1:${port}/callback`,
    clientMetadata: { client_name: "Test agent", redirect_uris: ["http://127.0.0.1/callback"] },
    state: () => "state of the client",
    clientInformation: () => saved.client,
    saveClientInformation: (client) => (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => (saved.verifier = verifier),
    redirectToAuthorization: (url) => (saved.consentUrl = url.href),
    invalidateCredentials: () => delete saved.tokens,
  };
}

/** A new browser window on the consent page, reached through the sign-in. */
async function consentPage(url, options = { javaScriptEnabled: false }) {
  const page = await browser.newPage(options);
  await page.goto(url);
  await page.getByLabel("Key").fill(server.key);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.waitForURL("**/authorize?*");
  return page;
}

test("the official client connects from a bare URL, logs, refreshes, and gets a 401 once revoked", async () => {
  const [authProvider, statuses] = [memory(), []];
  const watched = async (url, request) => {
    const response = await fetch(url, request);
    if (request?.method === "POST" && String(url).endsWith("/mcp")) statuses.push(response.status);
    return response;
  };
  const bareUrl = new URL("/mcp", server.url);
  const transport = () => new StreamableHTTPClientTransport(bareUrl, { authProvider, fetch: watched });
  const [first, client] = [transport(), new Client({ name: "test", version: "1" })];
  await assert.rejects(new Client({ name: "test", version: "1" }).connect(first), UnauthorizedError);

  const page = await consentPage(authProvider.saved.consentUrl);
  await page.getByLabel("Project").selectOption("side-project");
  await page.getByRole("button", { name: "Allow" }).click();
  await page.waitForURL("**/done?*");
  const answer = new URL(page.url()).searchParams;
  assert.deepEqual([answer.get("state"), answer.get("iss")], ["state of the client", server.url]);
  await first.finishAuth(answer.get("code"));

  await client.connect(transport());
  const log = (summary) => client.callTool({ name: "log_action", arguments: { action: { summary } } });
  await log("First");

  // A token that no longer works makes each call refresh, and here two do so at once.
  const stale = { ...authProvider.saved.tokens, access_token: "expired" };
  authProvider.saved.tokens = stale;
  await Promise.all([log("Second"), log("Third")]);
  assert.notEqual(authProvider.saved.tokens.refresh_token, stale.refresh_token);
  const { actions } = await server.store.call("list_actions", { project: "side-project" });

  const app = (await server.store.json("key", "list")).find((credential) => credential.kind === "app");
  assert.deepEqual(actions.map((action) => action.credential), Array(3).fill(`Test agent (app ${app.id.slice(-4)})`));
  assert.deepEqual([app.name, app.scope, app.project, app.only], ["Test agent", "write", "side-project", true]);
  await server.store.run("key", "revoke", app.id);
  await assert.rejects(log("Fourth"), UnauthorizedError);
  assert.equal(statuses.at(-1), 401);
  await client.close();
});

test("either button leads to an https callback and to an app's own scheme", async () => {
  for (const uri of [`https://localhost:${port}/callback`, "cursor://anysphere.cursor-mcp/oauth/callback"]) {
    for (const [name, parameter] of Object.entries({ Allow: "code", Deny: "error" })) {
      const page = await consentPage(await consentUrl(server, "Agent", uri));
      // A redirect that the page's policy blocks is never requested.
      const requested = page.waitForRequest((request) => request.url().startsWith(uri));
      await page.getByRole("button", { name }).click({ noWaitAfter: true });
      assert.ok(new URL((await requested).url()).searchParams.has(parameter));
      await page.close();
    }
  }
});

test("the consent page fits a phone, keeps markup as text, and has no violation that axe finds", async () => {
  const name = "<b>增长助手</b>" + "W".repeat(25);
  const url = await consentUrl(server, name, `http://127.0.0.1:${port}/callback`);
  for (const colorScheme of ["light", "dark"]) {
    const page = await consentPage(url, { colorScheme, viewport: { width: 360, height: 740 } });
    assert.equal(await page.getByRole("heading").innerText(), `Connect ${name}?`);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
    await page.evaluate(axe.source);
    assert.deepEqual((await page.evaluate("axe.run()")).violations, []);
  }
});
