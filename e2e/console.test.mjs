// The console in Chromium, on the demo project.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";

import axe from "axe-core";

import { follow, notice, press, signIn } from "./console-support.mjs";
import { launchBrowser, start } from "./support.mjs";

const PAGES = [
  "", "opportunities", "playbook", "experiments", "reports", "links", "activity", "packs", "settings", "log",
  "inbox", "import", "delete-project", "delete-workspace",
];
const LONG_TITLE = "有没有适合小团队的客户关系管理工具推荐？".repeat(10);

let server, browser, longest;

before(async () => {
  [server, browser] = await Promise.all([start(), launchBrowser()]);
  await server.store.run("demo");
  await server.store.run("pack", "enable", "seo");
  const url = `https://example.com/${"unbroken".repeat(200)}`;
  longest = await server.store.call("log_action", {
    project: "demo",
    url,
    title: LONG_TITLE,
    stage: "willing_to_talk",
    next_followup: { in_days: 0 },
    action: { summary: "W".repeat(300), kind: "W".repeat(50), channel: "W".repeat(100), url },
    outcome: { type: "W".repeat(60), value: 1, unit: "W".repeat(20) },
  });
});

after(async () => {
  await browser?.close();
  await server?.close();
});

const signedIn = (options, url = server.url) => signIn(browser, server.key, `${url}/console?project=demo`, options);

async function statusWith(key) {
  const request = { method: "POST", headers: { authorization: `Bearer ${key}` } };
  return (await fetch(`${server.url}/v1/tools/list_projects`, request)).status;
}

test("a person logs an action and undoes it, under the name localhost and with no script", async () => {
  const page = await signedIn({ javaScriptEnabled: false }, server.url.replace("127.0.0.1", "localhost"));
  const stage = async () =>
    (await server.store.call("get_opportunity", { project: "demo", contact: "小王" })).opportunity.stage;
  await follow(page, "Log an action");
  await page.getByLabel("What happened").fill("打了电话");
  await page.getByLabel("Or a nickname").fill("小王");
  await page.getByLabel("Stage").selectOption("Replied");
  await press(page, "Log action");
  await notice(page, "Logged");
  assert.equal(await stage(), "replied");

  await follow(page, "Activity");
  await press(page.getByRole("listitem").filter({ hasText: "打了电话" }), "Undo");
  await notice(page, "Undone");
  assert.equal(await stage(), "discovered");
});

test("an admin switches a pack, makes and revokes a key, and downloads", async () => {
  const page = await signedIn();
  await follow(page, "Packs");
  for (const [button, enabled] of [["Switch off", false], ["Switch on", true]]) {
    await press(page, button);
    await page.getByRole("button", { name: button }).waitFor({ state: "detached" });
    assert.equal((await server.store.call("get_usage")).packs[1].enabled, enabled);
  }

  await follow(page, "Settings");
  await page.getByLabel("Name", { exact: true }).fill("Night shift");
  await press(page, "Create key");
  const key = await page.locator("#new-key").textContent();
  assert.equal(await statusWith(key), 200);
  await follow(page.getByRole("listitem").filter({ hasText: "Night shift" }), "Revoke…");
  await press(page, "Revoke");
  await notice(page, "Revoked");
  assert.equal(await statusWith(key), 401);

  const [download] = await Promise.all([page.waitForEvent("download"), follow(page, "Opportunities, as CSV")]);
  assert.equal(download.suggestedFilename(), "demo-opportunities.csv");
  assert.ok(readFileSync(await download.path(), "utf8").includes(LONG_TITLE));
});

test("the link from `growthlog console` signs in once", async () => {
  const link = new URL((await server.store.run("console", "--project", "demo")).trim());
  const open = async () => {
    const page = await (await browser.newContext()).newPage();
    await page.goto(server.url + link.pathname + link.search);
    return page;
  };
  const page = await open();
  assert.equal(await page.title(), "Today · demo · growthlog");
  assert.equal(await page.evaluate("document.cookie"), "");
  assert.match(await (await open()).getByRole("alert").textContent(), /used or has expired/);
});

test("the keyboard alone signs in and follows up", async () => {
  const page = await (await browser.newContext()).newPage();
  const tabTo = async (text) => {
    for (let presses = 0; presses < 12; presses++) {
      await page.keyboard.press("Tab");
      if ((await page.locator(":focus").textContent()) === text) return;
    }
    assert.fail(`Tab does not reach ${text}`);
  };
  await page.goto(`${server.url}/console?project=demo`);
  await page.locator("input:focus").waitFor();
  await page.keyboard.type(`${server.key}\n`);
  await page.waitForURL("**/console?project=demo");
  await tabTo("Skip to the content");
  await page.keyboard.press("Enter");
  await tabTo("Answered");
  assert.equal(await page.evaluate("getComputedStyle(document.activeElement).outlineStyle"), "solid");
  await page.keyboard.press("Enter");
  await page.waitForURL(/done=/);
  await tabTo("Skip to the content");
  await page.keyboard.press("Enter");
  await tabTo("Undo");
  await page.keyboard.press("Enter");
  await notice(page, "Undone");
});

test("on a phone the header is low, a row's buttons share a line, and no amount breaks", async () => {
  const page = await signedIn({ viewport: { width: 375, height: 800 } });
  const lineCounts = (selector, boxesOf) =>
    page.evaluate(`[...document.querySelectorAll("${selector}")]
      .map((it) => new Set((${boxesOf}).map((box) => box.top)).size)`);
  assert.ok((await page.locator("header.side").boundingBox()).height < 170);
  const buttons = await lineCounts("main .clicks", "[...it.children].map((form) => form.getBoundingClientRect())");
  assert.deepEqual(new Set(buttons), new Set([1]));
  await follow(page, "Reports");
  await page.getByRole("heading", { name: "What occurred" }).waitFor();
  assert.deepEqual(new Set(await lineCounts(".unbroken", "[...it.getClientRects()]")), new Set([1]));
});

for (const colorScheme of ["light", "dark"]) {
  test(`in ${colorScheme}, every page passes axe, fits the window and asks no other host`, async () => {
    const page = await signedIn({ colorScheme });
    const problems = [];
    page.on("request", (request) => request.url().startsWith(server.url) || problems.push(request.url()));
    page.on("console", (message) => /Content Security/.test(message.text()) && problems.push(message.text()));
    const { opportunity, action_id } = longest;
    const { links } = await server.store.call("list_links", { project: "demo" });
    const { experiments } = await server.store.call("list_experiments", { project: "demo" });
    await page.goto(`${server.url}/console/opportunities/${opportunity.id}?project=demo`);
    await page.getByLabel("Follow up on").fill("2020-01-01");
    await press(page, "Reschedule");
    await notice(page, "in the past");
    const withNotice = page.url().replace(`${server.url}/console`, "");
    await follow(page, "Playbook");
    await follow(page, "Tone");
    const note = new URL(page.url()).pathname.replace("/console", "");
    const stopped = await server.store.call("get_opportunity", { project: "demo", url: "x.example/posts/4655" });
    const addresses = [
      ...PAGES.map((name) => `${name && "/"}${name}?project=demo`),
      withNotice,
      `${note}?project=demo`,
      `/allow-contact/${stopped.opportunity.id}?project=demo`,
      "/search?project=demo&q=invoice",
      "/search?project=demo&q=reddit.example/posts/1",
      `/activity/${action_id}?project=demo`,
      `/links/${links[0].code}?project=demo`,
      `/link-outcomes/${links[0].code}?project=demo`,
      "/forget-customer?project=demo",
      `/experiments/${experiments[0].id}?project=demo`,
      "/opportunities?project=demo&due_before=2999-01-01",
      "/nothing?project=demo",
      `/forget/${opportunity.id}?project=demo`,
      "/opportunities/opp_none?project=demo",
      "/download/parts?of=everything&early=true",
      "?project=acme-crm",
      "/sign-in",
    ];
    for (const address of addresses) {
      await page.goto(`${server.url}/console${address}`);
      await page.evaluate("document.querySelectorAll('main details').forEach((it) => (it.open = true))");
      for (const width of [320, 900, 1280]) {
        await page.setViewportSize({ width, height: 800 });
        const taken = await page.evaluate("document.documentElement.scrollWidth");
        if (taken > width) problems.push(`${address} is ${taken} wide in ${width}`);
      }
      assert.deepEqual(problems, []);
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
      const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
      assert.deepEqual(found, [], address);
    }
  });
}
