// A founder runs an experiment from start to met, with nothing but the console.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { follow, notice, press, signIn, unfold } from "./console-support.mjs";
import { launchBrowser, start } from "./support.mjs";

const READER = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36";

let server, browser;

before(async () => {
  [server, browser] = await Promise.all([start(), launchBrowser()]);
});

after(async () => {
  await browser?.close();
  await server?.close();
});

/** Starts an experiment with a target of 2, and stays on its page. */
async function startExperiment(name, metric) {
  const page = await signIn(browser, server.key, `${server.url}/console`);
  await follow(page, "Experiments");
  await unfold(page, "Start an experiment");
  await page.getByLabel("What are you trying?").fill(name);
  await page.getByLabel("What counts").selectOption(metric);
  await page.getByLabel("Target", { exact: true }).fill("2");
  await press(page, "Start");
  await notice(page, `Experiment started: ${name}`);
  return page;
}

async function makeLink(page, heading, title) {
  await unfold(page, heading);
  await page.getByLabel("URL that it leads to").fill("https://acme.example.com/pricing");
  await page.getByLabel("Link’s title").fill(title);
  await press(page, "Make link");
  await notice(page, `Link made: ${title}`);
}

async function assertMet(page, score) {
  await page.getByText("Met", { exact: true }).waitFor();
  assert.equal(await page.locator(".score").textContent(), score);
}

test("on clicks, with a link that is made for it", async () => {
  const page = await startExperiment("Launch post", "Clicks on its links");
  await makeLink(page, "Make a link for it", "Launch link");
  const shortLink = await page.locator("code.copy").textContent();
  for (let readers = 0; readers < 2; readers++) {
    const response = await fetch(shortLink, { redirect: "manual", headers: { "user-agent": READER } });
    assert.equal(response.status, 302);
  }
  await follow(page, "Its experiment");
  await assertMet(page, "2 of 2 · clicks");
});

test("on sign-ups, with a link that was there before", async () => {
  const page = await startExperiment("Newsletter", "Sign-ups");
  await follow(page, "Links");
  await makeLink(page, "Make a link", "Footer link");
  await page.getByRole("combobox", { name: "Experiment" }).selectOption("Newsletter");
  await press(page, "Save");
  await notice(page, "Saved: Footer link");
  await press(page, "Log outcome");
  await notice(page, "The experiment is at 1 of 2.");

  await follow(page, "Activity");
  await follow(page, "Log an action");
  await page.getByLabel("What happened").fill("Another one signed up");
  await unfold(page, "outcome and note");
  await page.getByRole("combobox", { name: "Link" }).selectOption({ index: 1 });
  await page.getByLabel("Outcome").fill("Sign-up");
  await press(page, "Log action");
  await notice(page, "The experiment is at 2 of 2.");

  await follow(page, "Experiments");
  await follow(page, "Newsletter");
  await assertMet(page, "2 of 2 · signup");
  await follow(page, "Its actions");
  await page.getByText("Another one signed up").waitFor();
  await page.getByText("Came through the link: signup").waitFor();
});
