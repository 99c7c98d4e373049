// A stranger's whole stay, in Chromium with no JavaScript. The mail server and Stripe are stand-ins.

import assert from "node:assert/strict";
import { test } from "node:test";

import { alert, callAsAgent, follow, notice, press } from "./console-support.mjs";
import { startMailServer } from "./smtp.mjs";
import { Store, launchBrowser, sendStripeEvent } from "./support.mjs";

const ANNA = "anna@example.com";
const BEN = "ben@example.com";
const THREAD = "https://www.reddit.com/r/freelance/comments/1zq4k7m/simple_crm/";
const STRIPE_SECRET = "whsec_0nlyForThisTest";
const EXPORT = `Record ID,First Name,Last Name,Email,Lead Status,Found via
101,Mira,Okafor,mira@quillon.example,Connected,Reddit
102,Wei,Zhang,wei@tessel.example,New,Hacker News
`;

/** What Stripe sends once 10 USD have been paid at `paymentLink`. */
async function pay(url, paymentLink) {
  const object = {
    id: "cs_1",
    mode: "payment",
    payment_status: "paid",
    payment_intent: "pi_1",
    amount_total: 1000,
    currency: "usd",
    client_reference_id: new URL(paymentLink).searchParams.get("client_reference_id"),
  };
  const body = JSON.stringify({ type: "checkout.session.completed", livemode: true, data: { object } });
  const response = await sendStripeEvent(`${url}/hooks/stripe/credit`, STRIPE_SECRET, body);
  assert.equal(response.status, 200);
}

const heading = (page, name) => page.getByRole("heading", { name }).first().waitFor();

test("a stranger signs up, works with a colleague, pays, and leaves", async (t) => {
  const mail = await startMailServer();
  t.after(() => mail.close());
  const store = new Store({
    GROWTHLOG_SMTP_URL: mail.url,
    GROWTHLOG_MAIL_FROM: "growthlog <hello@example.com>",
    GROWTHLOG_SIGNUP: "open",
    GROWTHLOG_CALL_PRICE_USD: "0.01",
    GROWTHLOG_FREE_CREDIT_USD: "0.05",
    GROWTHLOG_TOP_UP_URL: "https://pay.example.com/top-up",
    GROWTHLOG_STRIPE_SECRET: STRIPE_SECRET,
  });
  t.after(() => store.close());
  const { url, logs } = await store.serve();
  const browser = await launchBrowser();
  t.after(() => browser.close());

  const newWindow = async () => (await browser.newContext({ javaScriptEnabled: false })).newPage();
  const openMailedLink = (page, address) =>
    page.goto(mail.mails.findLast(({ to }) => to === address).text.match(/http:\S+/)[0]);
  const [anna, ben] = [await newWindow(), await newWindow()];
  const agent = { url };

  await t.test("from the front page to an agent's first action", async () => {
    await anna.goto(url);
    await anna.getByText("$0.01 a call").waitFor();
    await anna.getByLabel("E-mail address").fill(ANNA);
    await press(anna, "Sign up");
    await heading(anna, "Check your inbox");
    await openMailedLink(anna, ANNA);
    await anna.getByLabel("Workspace name").fill("Acme");
    await anna.getByLabel("First project").fill("acme-crm");
    await anna.getByLabel("Time zone").selectOption("Europe/Berlin");
    await press(anna, "Create workspace");
    await press(anna, "Create key");
    agent.key = await anna.locator("#new-key").textContent();
    await callAsAgent(agent, "log_action", { url: THREAD, action: { summary: "Replied" }, stage: "contacted" });
    await follow(anna, "Activity");
    await anna.getByText("My agent").first().waitFor();
  });

  await t.test("a CRM export is imported, with one column corrected", async () => {
    await follow(anna, "Settings");
    await follow(anna, "Import a sheet");
    const file = { name: "contacts.csv", mimeType: "text/csv", buffer: Buffer.from(EXPORT) };
    await anna.getByLabel("CSV or xlsx file").setInputFiles(file);
    await press(anna, "Upload");
    await anna.getByLabel("Found via").selectOption({ label: "Channel" });
    await press(anna, "Check again");
    await notice(anna, "Checked again");
    await press(anna, "Import");
    await notice(anna, "Imported: 2 rows");
    const { opportunity } = await callAsAgent(agent, "get_opportunity", { contact: "Mira Okafor" });
    assert.equal(opportunity.channel, "reddit");
  });

  await t.test("a colleague is invited", async () => {
    await follow(anna, "Settings");
    await anna.getByLabel("E-mail address").fill(BEN);
    await press(anna, "Invite");
    await notice(anna, "Invited");
    await openMailedLink(ben, BEN);
    await press(ben, "Accept and sign in");
    await ben.getByText(`${BEN} · write`).waitFor();
    await follow(anna, "Change or remove…");
  });

  await t.test("the credit runs out, and she tops up", async () => {
    for (let call = 0; call < 4; call++) await callAsAgent(agent, "get_briefing");
    // This stands in for a quarter of an hour, in which the server's own schedule settles the balance.
    await store.run("tick", "--all");
    await assert.rejects(callAsAgent(agent, "get_briefing"), /out of credit/);
    assert.match(mail.mails.findLast(({ to }) => to === ANNA).text, /credit/);
    await follow(anna, "Today");
    await follow(anna, "Add credit");
    await pay(url, await anna.getByRole("link", { name: "Top up" }).getAttribute("href"));
    await callAsAgent(agent, "get_briefing");
    await anna.reload();
    await anna.getByText("$9.99").waitFor();
  });

  await t.test("she signs in again with no key", async () => {
    await press(anna, "Sign out");
    await anna.getByLabel("E-mail address").fill(ANNA);
    await press(anna, "E-mail me a link");
    await heading(anna, "Check your inbox");
    await openMailedLink(anna, ANNA);
    await press(anna, "Sign in");
    await anna.getByText(`${ANNA} · admin`).waitFor();
    await openMailedLink(anna, ANNA);
    await alert(anna, "has been used");
  });

  await t.test("she deletes the workspace", async () => {
    await anna.goto(`${url}/console/settings`);
    await follow(anna, "Delete the workspace…");
    await anna.getByLabel("to confirm").fill("Acme");
    await press(anna, "Delete workspace");
    await heading(anna, "The workspace is deleted");
    await assert.rejects(callAsAgent(agent, "get_briefing"), /No valid credential/);
    await ben.reload();
    await heading(ben, "Sign in");
  });

  assert.doesNotMatch(logs.join("\n"), /example\.com|ERROR/);
});
