// The inbox and its watches, in Chromium with no script, on a loopback feed.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";

import { alert, callAsAgent, follow, notice, press, signIn, unfold } from "./console-support.mjs";
import { launchBrowser, start } from "./support.mjs";

const thread = (id) => `https://www.reddit.com/r/SaaS/comments/${id}/a_title/`;
const item = (id, title) => `<item><title>${title}</title><link>${thread(id)}</link><author>u/${id}</author></item>`;
const FEED = `<rss version="2.0"><channel><title>CRM</title>
  ${item("aa1", "Which CRM &lt;img src=x&gt;?")}${item("bb2", "Buy my course")}
</channel></rss>`;

let server, browser, page, feeds;

before(async () => {
  feeds = createServer((request, response) => response.writeHead(request.url === "/feed" ? 200 : 404).end(FEED));
  await once(feeds.listen(0, "127.0.0.1"), "listening");
  [server, browser] = await Promise.all([start({ GROWTHLOG_ALLOW_LOCAL_TARGETS: "true" }), launchBrowser()]);
  page = await signIn(browser, server.key, `${server.url}/console/inbox`);
});

after(async () => {
  await browser?.close();
  await server?.close();
  feeds.close();
});

const row = (text) => page.getByRole("listitem").filter({ hasText: text });

async function watchFeed(path) {
  await unfold(page, "Watch a feed");
  await page.getByLabel("Feed’s address").fill(`http://127.0.0.1:${feeds.address().port}${path}`);
  await press(page, "Watch this feed");
  await notice(page, "Watching");
  await server.store.run("tick");
}

test("a feed fills the inbox, and one press keeps or dismisses a thread", async () => {
  await watchFeed("/feed");
  assert.match(await server.store.run("today"), /INBOX: 2 new/);
  await follow(page, "Today");
  await page.getByRole("heading", { name: "New threads 2" }).waitFor();
  await follow(page, "Open the inbox");

  await press(row("Buy my course"), "Dismiss");
  await notice(page, "Dismissed: Buy my course");
  await press(page, "Undo");
  await notice(page, "Restored: Buy my course");
  await press(row("Buy my course"), "Dismiss");
  await notice(page, "Dismissed");
  await press(row("Which CRM <img src=x>?"), "Keep");
  await notice(page, "Kept");

  await page.getByText("Nothing new").waitFor();
  const { opportunity } = await callAsAgent(server, "get_opportunity", { url: thread("aa1") });
  assert.deepEqual([opportunity.title, opportunity.author], ["Which CRM <img src=x>?", "u/aa1"]);
});

test("a failing watch says why, and can be ended and brought back", async () => {
  await watchFeed("/gone");
  await follow(page, "Inbox");
  await row("The feed answered with HTTP 404.").getByText("Failing").waitFor();

  await press(row("/gone"), "End");
  await notice(page, "Watch ended");
  assert.equal(await row("/gone").count(), 0);
  await press(page, "Undo");
  await row("/gone").waitFor();
});

test("a search needs somewhere to search", async () => {
  await unfold(page, "Watch a search");
  await page.getByLabel("Words to search for").fill("small crm");
  for (const box of await page.getByRole("checkbox").all()) await box.uncheck();
  await press(page, "Watch this search");
  await alert(page, "Pick at least one");
});
