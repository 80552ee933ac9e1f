import { type Page, expect } from "@playwright/test";

import { PASSWORD, button, dialog, inspect, joinBy, test, visit } from "./site";

async function invite(page: Page, email: string, role: string): Promise<string> {
  await button(page, "Invite someone").click();
  await dialog(page).getByLabel("Email").fill(email);
  await dialog(page).getByRole("radio", { name: role }).check();
  await button(page, "Invite").click();
  await expect(page.getByText(`Give this link to ${email}`)).toBeVisible();
  return page.getByRole("group", { name: "the link" }).innerText();
}

/** What the server says to a request that the console does not offer. */
function statusOf(page: Page, method: string, path: string, body?: object): Promise<number> {
  const send = async ([method, path, body]: readonly [string, string, object?]) => {
    const { csrf_token } = await (await fetch("/v1/session")).json();
    return (await fetch(path, { method, headers: { "X-CSRF-Token": csrf_token }, body: JSON.stringify(body) })).status;
  };
  return page.evaluate(send, [method, path, body] as const);
}

test("each role gets its own limits, and a removed member loses access at once", async ({ page, context, site }) => {
  const { drafts } = await site.connect();
  const approve = `/v1/questions/${drafts[0].id}/approve`;
  await joinBy(page, site.link);
  await visit(page, "Settings");
  const [adminLink, viewerLink] = [
    await invite(page, "admin@example.com", "Admin"),
    await invite(page, "viewer@example.com", "Viewer"),
  ];
  await inspect(page, "members");
  for (const [tab, name] of [
    ["API keys", "api-keys"],
    ["Workspace and retention", "workspace"],
    ["Your account", "account"],
  ]) {
    await page.getByRole("link", { name: tab }).click();
    await inspect(page, name);
  }
  const owner = await context.cookies();

  await test.step("a viewer looks, and can do nothing", async () => {
    await context.clearCookies();
    await joinBy(page, viewerLink);
    await visit(page, "Review");
    await expect(page.getByText("What it does")).toBeVisible();
    await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
    await expect(page.getByRole("heading", { name: "Preview" })).toHaveCount(0);
    expect(await statusOf(page, "POST", approve, { revision: 1 })).toBe(403);
    expect(await statusOf(page, "POST", `/v1/questions/${drafts[0].id}/preview`, {})).toBe(403);
  });

  await test.step("an admin approves, and cannot manage people", async () => {
    await context.clearCookies();
    await joinBy(page, adminLink);
    await visit(page, "Review");
    await button(page, "Approve").click();
    await expect(page.getByText("Approved 1", { exact: true })).toBeVisible();
    await visit(page, "Settings");
    await expect(page.getByText("viewer@example.com")).toBeVisible();
    await expect(button(page, "Invite someone")).toHaveCount(0);
    expect(await statusOf(page, "POST", "/v1/invitations", { email: "other@example.com" })).toBe(403);
    expect(await statusOf(page, "PATCH", "/v1/workspace", { audit_days: 1 })).toBe(403);
  });

  await test.step("an owner removes them", async () => {
    const admin = await context.cookies();
    await context.addCookies(owner);
    await page.reload();
    await page
      .getByRole("row", { name: /admin@example.com/ })
      .getByRole("button", { name: "Remove" })
      .click();
    await dialog(page).getByRole("button", { name: "Remove" }).click();
    await expect(page.getByText("admin@example.com")).toHaveCount(0);
    await context.addCookies(admin);
    expect(await statusOf(page, "GET", "/v1/connections")).toBe(404);
    await page.reload();
    await expect(page.getByText("No workspace yet")).toBeVisible();
    await inspect(page, "no-workspace");
  });

  await test.step("an address asked for before sign-in is there after it", async () => {
    await context.clearCookies();
    await page.goto(`${site.home}/audit/changes`);
    await page.getByLabel("Email").fill("viewer@example.com");
    await page.getByLabel("Password").fill(PASSWORD);
    await button(page, "Sign in").click();
    await expect(page.getByRole("row", { name: /Member removed admin@example.com/ })).toBeVisible();
  });
});
