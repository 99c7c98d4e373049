// Replies that wait, the search box, requests to stop and the playbook, in Chromium with no script.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { alert, callAsAgent, follow, notice, press, signIn, unfold } from "./console-support.mjs";
import { launchBrowser, start } from "./support.mjs";

let server, browser, page;

before(async () => {
  [server, browser] = await Promise.all([start(), launchBrowser()]);
  page = await signIn(browser, server.key, `${server.url}/console`);
});

after(async () => {
  await browser?.close();
  await server?.close();
});

const call = (tool, args) => callAsAgent(server, tool, args);
const thread = (id) => `https://www.reddit.com/r/SaaS/comments/${id}/a_title/`;
const verdict = async (args) => (await call("get_opportunity", args)).advice.verdict;

async function find(query) {
  await page.getByRole("searchbox").fill(query);
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
}

test("a reply waits on Today until it is answered, and the search box finds what was said", async () => {
  const action = { summary: "Told the designer in Berlin about VAT" };
  await call("log_action", { contact: "Ann", stage: "contacted", next_followup: { in_days: 0 }, action });
  await follow(page, "Today");
  await press(page, "They replied");
  await page.getByRole("heading", { name: "Waiting for our answer 1" }).waitFor();
  await press(page, "Answered");
  await notice(page, "Logged our answer");
  assert.deepEqual((await call("get_briefing")).unanswered, []);

  await find("berlin designer");
  await follow(page, "Ann");
  await page.getByRole("listitem").filter({ hasText: "Answered their message" }).getByText("We wrote").waitFor();
});

test("a person dismisses, restores and claims a pasted URL", async () => {
  const url = thread("1b1");
  await find(url);
  await unfold(page, "Not worth answering");
  await page.getByLabel("Why, for later agents").fill("It is about payroll");
  await press(page, "Dismiss");
  await notice(page, "Dismissed");
  assert.equal(await verdict({ url }), "dismissed");
  await press(page, "Restore");
  await press(page, "Claim");
  await notice(page, "It is yours until");
  assert.equal(await verdict({ url }), "claimed");
});

test("a request to stop is logged, shown on a new post of theirs, and lifted after a question", async () => {
  await page.goto(`${server.url}/console/log`);
  await page.getByLabel("What happened").fill("Wants no pitches");
  await page.getByLabel("URL of the post or profile").fill(thread("1c1"));
  await page.getByLabel("Title, if it is new").fill("Which CRM?");
  await page.getByLabel("Author of the post").fill("u/bo");
  await page.getByLabel("They asked not to be contacted again").check();
  await press(page, "Log action");
  await notice(page, "Logged");

  await find(thread("1c2"));
  await page.getByLabel("Author").fill("bo");
  await press(page, "Check the author");
  await page.getByText("This person asked not to be contacted.").waitFor();
  await follow(page, "Which CRM?");
  await follow(page, "Allow contact again…");
  assert.equal(await verdict({ author: "u/bo" }), "do_not_contact");
  await press(page, "Allow contact");
  await notice(page, "Contact allowed");
  assert.equal(await verdict({ author: "u/bo" }), "go");
});

test("a community's note is added, kept from a stale edit, put back and erased", async () => {
  const offLimits = async () => (await call("get_briefing")).off_limits;
  await follow(page, "Playbook");
  await unfold(page, "Add a community");
  await page.getByLabel("Community", { exact: true }).fill("r/freelance");
  await page.getByLabel("Its rules").fill("No vendors.\nThe moderators mean it.");
  await page.getByLabel("New conversations").selectOption("Off limits");
  await press(page, "Add community");
  await follow(page, "r/freelance");
  await page.getByRole("heading", { name: "Edit" }).waitFor();

  await call("remember", { community: "r/freelance", text: "Post freely" });
  await page.getByLabel("Text").fill("Mine");
  await page.getByLabel("New conversations").selectOption("Allowed");
  await press(page, "Save");
  await alert(page, "is now: Post freely");
  assert.deepEqual(await offLimits(), ["r/freelance"]);
  await press(page, "Save");
  await notice(page, "Saved");
  assert.deepEqual(await offLimits(), []);

  await press(page.getByRole("listitem").filter({ hasText: "No vendors." }), "Put back");
  await notice(page, "Put back");
  assert.deepEqual(await offLimits(), ["r/freelance"]);
  await follow(page, "Erase…");
  await press(page, "Erase for good");
  await notice(page, "Erased for good");
  assert.deepEqual(await offLimits(), []);
});
