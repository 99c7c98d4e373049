// The slips that people make in a browser: a double click, a stale page, Back, and a sign-in that ends midway.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { alert, callAsAgent, notice, press, signIn, unfold } from "./console-support.mjs";
import { consentUrl, launchBrowser, start } from "./support.mjs";

let server, browser;

before(async () => {
  // These tests read every record again after each click.
  [server, browser] = await Promise.all([start({ GROWTHLOG_READS_PER_MINUTE: "100000" }), launchBrowser()]);
});

after(async () => {
  await browser?.close();
  await server?.close();
});

const call = (tool, args) => callAsAgent(server, tool, args);
const open = (path, options) => signIn(browser, server.key, `${server.url}/console${path}`, options);
const find = async (contact, project) => (await call("get_opportunity", { contact, project })).opportunity;

async function contacted(contact, project) {
  const action = { summary: `Wrote to ${contact}` };
  const next_followup = { in_days: 0 };
  const logged = await call("log_action", { project, contact, action, stage: "contacted", next_followup });
  return logged.opportunity.id;
}

/** Two clicks at one point of the window, whatever is under the pointer by the second. */
async function doubleClick(page, target, gap) {
  // A trial waits until the page takes clicks.
  await target.click({ trial: true });
  const { x, y, width, height } = await target.boundingBox();
  const point = [x + width / 2, y + height / 2];
  await Promise.all([page.mouse.click(...point), sleep(gap).then(() => page.mouse.click(...point))]);
}

/** For each person in a project, how many actions and corrections were made, and how many undone. */
async function changes(project) {
  const counts = {};
  for (const { contact } of (await call("list_opportunities", { project })).opportunities) {
    const { actions, corrections } = await call("get_opportunity", { project, contact });
    const history = [...actions, ...corrections];
    counts[contact] = history.length + history.filter((it) => it.undone).length;
  }
  return counts;
}

/** Runs `click`, and checks that only the `expected` person's record changed, and once. */
async function changesOnly(project, expected, click) {
  const before = await changes(project);
  await click();
  // Time for a second form to arrive, if the second click sent one.
  await sleep(400);
  assert.deepEqual(await changes(project), { ...before, [expected]: before[expected] + 1 });
}

for (const gap of [150, 350]) {
  test(`a double click with ${gap} ms between acts once, on its own row`, async () => {
    const project = `gap-${gap}`;
    await server.store.run("project", "create", project);
    for (let n = 0; n < 14; n++) await contacted(`Person ${n}`, project);
    const page = await open(`?project=${project}`);
    const onRow = async (button) => {
      const row = page.getByRole("listitem").filter({ has: page.getByRole("button", { name: button }) }).nth(1);
      const name = await row.locator("a.name").textContent();
      await changesOnly(project, name, async () => {
        await doubleClick(page, row.getByRole("button", { name: button }), gap);
        await notice(page, name);
      });
    };

    // From the second press on, the page has a notice before and after, so the next row lands under the pointer.
    for (const list of ["?", "/opportunities?due_before=2999-01-01&stage=contacted&"]) {
      await page.goto(`${server.url}/console${list}project=${project}`);
      for (const button of ["Snooze", "Followed up", "They replied", "Drop"]) await onRow(button);
    }
    await page.goto(`${server.url}/console/activity?project=${project}`);
    for (let times = 0; times < 2; times++) await onRow("Undo");

    const actions = async () => (await call("list_actions", { project, limit: 100 })).actions.length;
    const before = await actions();
    await doubleClick(page, page.getByRole("link", { name: "Erase…" }).first(), gap);
    await page.getByRole("heading", { name: "Erase this action?" }).waitFor();
    assert.equal(await actions(), before);
    await doubleClick(page, page.getByRole("button", { name: "Erase for good" }), gap);
    await notice(page, "Erased for good");
    assert.equal(await actions(), before - 1);
  });

  test(`a double click with ${gap} ms between revokes one key, and only after asking`, async () => {
    const names = [1, 2, 3].map((n) => `Agent ${gap}-${n}`);
    for (const name of names) await server.store.run("key", "create", "--name", name);
    const page = await open("/settings");
    const row = (name) => page.getByRole("listitem").filter({ hasText: name });
    await doubleClick(page, row(names[1]).getByRole("link", { name: "Revoke…" }), gap);
    await page.getByRole("heading", { name: "Revoke this key?" }).waitFor();
    await doubleClick(page, page.getByRole("button", { name: "Revoke" }), gap);
    await notice(page, `Revoked: ${names[1]}`);
    assert.deepEqual(await Promise.all(names.map((name) => row(name).count())), [1, 0, 1]);
  });
}

test("a stale page overwrites nothing, and keeps what was typed", async () => {
  const id = await contacted("Stale");
  const page = await open(`/opportunities/${id}`);
  await call("log_action", { opportunity_id: id, stage: "converted", action: { summary: "She paid" } });
  await press(page, "Drop");
  await alert(page, "Its stage is now Converted.");
  assert.equal((await find("Stale")).stage, "converted");

  await call("track", { id, note: "First line\nfrom the agent" });
  await unfold(page, "Edit title");
  await page.getByLabel("Title", { exact: true }).fill("My title");
  await press(page, "Save");
  await notice(page, "Saved");
  assert.equal((await find("Stale")).note, "First line\nfrom the agent");

  await call("track", { id, note: "Newer" });
  await unfold(page, "Edit title");
  await page.getByLabel("Its note").fill("Mine");
  await press(page, "Save");
  await alert(page, "“Note” is now: Newer");
  assert.equal(await page.getByLabel("Its note").inputValue(), "Mine");
  assert.equal((await find("Stale")).note, "Newer");
});

test("Back and sending the form again records once", async () => {
  const page = await open("/log");
  await page.getByLabel("What happened").fill("Called her");
  await page.getByLabel("Or a nickname").fill("Back");
  await press(page, "Log action");
  await notice(page, "Logged");
  await page.goBack();
  assert.equal(await page.getByLabel("What happened").inputValue(), "Called her");
  await press(page, "Log action");
  await alert(page, "done already");
  assert.equal((await find("Back")).events, 1);
});

test("a form survives signing in again", async () => {
  const page = await open("/log");
  await page.getByLabel("What happened").fill("A long story\nin two lines");
  await page.getByLabel("Or a nickname").fill("Midway");
  await page.getByLabel("Stage").selectOption("Replied");
  await page.context().clearCookies();
  await press(page, "Log action");
  await page.getByLabel("Key").fill(server.key);
  await press(page, "Sign in");
  await notice(page, "signed in again");
  await press(page, "Log action");
  await notice(page, "Logged: Midway");
  const { stage, events, last_action } = await find("Midway");
  assert.deepEqual([stage, events, last_action.summary], ["replied", 1, "A long story\nin two lines"]);
});

test("an app's request for consent survives signing in again", async () => {
  const consent = await consentUrl(server, "Patient app", "http://127.0.0.1/callback");
  const page = await open("");
  await page.goto(consent);
  await page.context().clearCookies();
  await press(page, "Allow");
  await page.getByLabel("Key").fill(server.key);
  await press(page, "Sign in");
  await page.getByRole("button", { name: "Allow" }).waitFor();
  assert.equal(page.url(), consent);
});
