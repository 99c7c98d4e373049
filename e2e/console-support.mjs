// What the console's tests share.

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).first().click();
export const follow = (scope, name) => scope.getByRole("link", { name, exact: true }).first().click();
export const notice = (page, text) => page.getByRole("status").filter({ hasText: text }).waitFor();
export const alert = (page, text) => page.getByRole("alert").filter({ hasText: text }).waitFor();
export const unfold = (page, heading) => page.locator("summary", { hasText: heading }).click();

/** A new browser window, signed in and on `address`. It runs no script unless `options` say so. */
export async function signIn(browser, key, address, options = { javaScriptEnabled: false }) {
  const page = await (await browser.newContext(options)).newPage();
  await page.goto(address);
  await page.getByLabel("Key").fill(key);
  await press(page, "Sign in");
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  return page;
}

/** Calls a tool as an agent would, and gives its result. */
export async function callAsAgent(server, tool, args = {}) {
  const headers = { authorization: `Bearer ${server.key}` };
  const request = { method: "POST", headers, body: JSON.stringify(args) };
  const response = await fetch(`${server.url}/v1/tools/${tool}`, request);
  const result = await response.json();
  if (!response.ok) throw new Error(result.message);
  return result;
}
