import { execFileSync } from "node:child_process";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { type Site, joinBy, test } from "../tests/site";

const [TABLES, QUESTIONS, RECORDS, LOADS] = [1_000, 500, 1_000_000, 5];
const MONTH_MS = 30 * 24 * 3_600_000;

const median = (values: number[]): number => values.toSorted((one, other) => one - other)[values.length >> 1] ?? NaN;

async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const started = performance.now();
  return [await work(), performance.now() - started];
}

/** Copies a real record across a month, each in a row of its own, which is the slowest shape to read. */
function fillAudit(site: Site): () => string {
  const sqlite = (sql: string) =>
    execFileSync("sqlite3", ["-cmd", ".timeout 30000", join(site.folder, "askgate.db"), sql], { encoding: "utf8" });
  sqlite(`
    BEGIN IMMEDIATE;
    CREATE TEMP TABLE asked AS SELECT id FROM questions WHERE approved_revision IS NOT NULL;
    CREATE TEMP TABLE sample AS SELECT * FROM audit_batches LIMIT 1;
    INSERT INTO audit_batches (workspace_id, id, at, agent_id, question_id, outcome, call_count, total_ms, records)
    SELECT workspace_id, printf('call_%012x%020x', moment, value), moment, agent_id,
           (SELECT id FROM asked WHERE rowid = 1 + abs(noise) % 20 * (1 + (value % 50 = 0) * (value % 23))),
           iif(value % 50000 = 0, 'timeout', 'ok'), 1, 2, records
    FROM sample, (SELECT value, value * 7919 % 10007 AS noise, ${Date.now() - MONTH_MS - 60_000} + value * ${MONTH_MS / RECORDS} AS moment FROM generate_series(1, ${RECORDS}));
    DELETE FROM traffic; UPDATE workspaces SET counted_to = '';
    COMMIT`);
  return () => sqlite("SELECT counted_to FROM workspaces").trim();
}

test("times each screen of a large workspace", async ({ page, site }) => {
  for (let first = 3; first <= TABLES; first += 100) {
    const tables = Array.from({ length: Math.min(100, TABLES + 1 - first) }, (_, index) => first + index).map(
      (number) => {
        const owner = number % 3 === 0 ? "customer_id integer REFERENCES customers," : "";
        return `CREATE TABLE part${number}_items (id bigint PRIMARY KEY, ${owner} name text, status text, amount numeric, due_on date, notes text, created_at timestamptz)`;
      },
    );
    site.sql(tables.join(";"));
  }
  const [{ id, drafts }, syncMs] = await timed(() => site.connect());
  const questions = `/v1/connections/${id}/questions`;
  const [, writingMs] = await timed(async () => {
    for (let number = drafts.length; number < QUESTIONS; number++) {
      const table = `part${3 + 3 * (number % 300)}_items`;
      const parameters = [{ name: "me", type: "integer", bound_to: "customer_id" }];
      const phrasings = ["where is", "what happened to", "tell me about", "check on", "any news of"].map(
        (words) => `${words} my part ${number}`,
      );
      const query = `SELECT name, status, amount FROM ${table} WHERE customer_id = :me ORDER BY id`;
      const made = await site.call("POST", questions, {
        name: `part_${number}`,
        title: `What about part ${number}?`,
        query,
        parameters,
        phrasings,
      });
      await site.call("POST", `/v1/questions/${made.id}/approve`, { revision: 1 });
    }
  });
  const agent = await site.call("POST", "/v1/agents", {
    name: "Support",
    connection_ids: [id],
    limits: { calls_per_second: 100_000 },
  });
  const { key } = await site.call("POST", `/v1/agents/${agent.id}/keys`);
  const conversation = await site.call("POST", "/v1/conversations", { caller: { customer_id: 1 } }, key);
  await site.call("POST", `/v1/ask/part_${QUESTIONS - 1}`, {}, conversation.token);
  const matches = [];
  for (let number = 100; number < 400; number++) {
    matches.push(
      (
        await timed(() =>
          site.call("POST", "/v1/match", { text: `could you check on my part ${number}` }, conversation.token),
        )
      )[1],
    );
  }
  await expect.poll(fillAudit(site), { timeout: 120_000 }).not.toBe("");

  const rows = [
    `| Register, read and draft ${TABLES} tables | ${syncMs.toFixed(0)} |`,
    `| Write and approve one question | ${(writingMs / (QUESTIONS - drafts.length)).toFixed(0)} |`,
    `| \`/v1/match\`, with no model | ${median(matches).toFixed(1)} |`,
  ];
  await joinBy(page, site.link);
  const screens = {
    Overview: ["/?range=month", "[aria-label='Most asked'] td"],
    Connections: ["/connections", "main td"],
    Connection: [`/connections/${id}`, "[aria-label='the narrowed role SQL']"],
    Review: ["/review?show=approved", ".lines li"],
    "SQL editor": ["/review/write", ".cm-content"],
    Schema: ["/schema", "[aria-label=Columns] td"],
    Agent: [`/agents/${agent.id}`, "[aria-label='the start command']"],
    "Worst case": [`/agents/${agent.id}/reach`, "[aria-label=Questions] td"],
    Playground: ["/playground", "main .fields input"],
    Conversation: [`/conversations/${conversation.id}`, "main .code"],
    Audit: ["/audit", "main td"],
    "Audit, a rare outcome": ["/audit?outcome=timeout", "main td"],
    Changes: ["/audit/changes", "main td"],
    Settings: ["/settings", "main td"],
  };
  for (const [name, [path, sign]] of Object.entries(screens)) {
    const loads = [];
    for (let load = 0; load < LOADS; load++) {
      await page.goto(site.home + path, { waitUntil: "commit" });
      const shown = await page.waitForFunction((sign) => document.querySelector(sign) && performance.now(), sign);
      loads.push(Number(await shown.jsonValue()));
    }
    rows.push(`| Screen: ${name} | ${median(loads).toFixed(0)} |`);
  }
  console.log(["| What | ms |", "|---|---|", ...rows].join("\n"));
});
