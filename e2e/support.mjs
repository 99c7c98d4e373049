// The built `growthlog` on a scratch store, and a browser to look at it with.

import { execFile, spawn } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Made by `cargo build`. */
export const binary = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/growthlog");

/** An embedded store in a folder of its own. `close` stops its servers and removes it. */
export class Store {
  #servers = [];

  /** @param {Record<string, string>} settings variables for every command on this store */
  constructor(settings = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(AWS|GROWTHLOG)_/.test(name));
    this.folder = mkdtempSync(join(tmpdir(), "growthlog-e2e-"));
    this.env = {
      ...Object.fromEntries(inherited),
      AWS_EC2_METADATA_DISABLED: "true",
      GROWTHLOG_DATA: this.folder,
      ...settings,
    };
  }

  /** Runs a command and gives its stdout. A failure rejects, with `code` and `stderr`. */
  async run(...args) {
    const running = promisify(execFile)(binary, args, { env: this.env });
    running.child.stdin.end();
    return (await running).stdout;
  }

  async json(...args) {
    return JSON.parse(await this.run(...args, "--json"));
  }

  async call(tool, args = {}) {
    return JSON.parse(await this.run("call", tool, JSON.stringify(args)));
  }

  /** Serves on a free loopback port. `logs` fills with the lines of its stderr. */
  async serve(settings = {}) {
    const env = { ...this.env, ...settings };
    const child = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], { env, stdio: ["ignore", "pipe", "pipe"] });
    const closed = once(child, "close");
    this.#servers.push({ child, closed });
    const logs = [];
    createInterface({ input: child.stderr }).on("line", (line) => logs.push(line));
    const [greeting] = await Promise.race([once(createInterface({ input: child.stdout }), "line"), closed]);
    const url = String(greeting).match(/http:\/\/127\.0\.0\.1:\d+/)?.[0];
    if (!url) throw new Error(`growthlog did not start: ${logs.join("\n")}`);
    return { url, logs };
  }

  async close() {
    this.#servers.forEach(({ child }) => child.kill());
    await Promise.allSettled(this.#servers.map(({ closed }) => closed));
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** A running server with one workspace, the project `acme-crm` in Asia/Shanghai, and its admin `key`. */
export async function start(settings = {}) {
  const store = new Store(settings);
  try {
    const { workspace, key } = await store.json("init", "--project", "acme-crm", "--timezone", "Asia/Shanghai");
    return { ...(await store.serve()), workspace, key, store, close: () => store.close() };
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** Posts an event, signed as Stripe signs it. */
export function sendStripeEvent(url, secret, body) {
  const now = Math.floor(Date.now() / 1000);
  const signature = createHmac("sha256", secret).update(`${now}.${body}`).digest("hex");
  return fetch(url, { method: "POST", body, headers: { "stripe-signature": `t=${now},v1=${signature}` } });
}

/** Registers an app, and returns the address where it asks for consent. */
export async function consentUrl(server, name, redirectUri) {
  const body = JSON.stringify({ client_name: name, redirect_uris: [redirectUri] });
  const client = await (await fetch(`${server.url}/register`, { method: "POST", body })).json();
  const query = new URLSearchParams({
    response_type: "code",
    client_id: client.client_id,
    redirect_uri: redirectUri,
    code_challenge: "c".repeat(43),
    code_challenge_method: "S256",
  });
  return `${server.url}/authorize?${query}`;
}

/** The Chromium on PATH, headless. It finds no host but loopback. */
export async function launchBrowser() {
  const folders = process.env.PATH.split(delimiter);
  const executablePath = ["chromium", "chromium-browser"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  if (!executablePath) throw new Error("These tests need `chromium` on PATH.");
  const { chromium } = await import("playwright-core");
  const args = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
  ];
  return chromium.launch({ executablePath, args });
}
