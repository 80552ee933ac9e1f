import createClient from "openapi-fetch";

import { byId, dataOf, http } from "../api/client";
import type { paths } from "../api/schema.generated";

export const PLAYGROUND_KEY = "Playground";
const KEY_LIFE_MS = 15 * 60_000;

const holding = (token: string) =>
  createClient<paths>({ credentials: "omit", headers: { Authorization: `Bearer ${token}` } });

/** The playground is a real client, with a short-lived key of the agent's, so that it sees just what a model would. */
const keys = new Map<string, { secret: string; renewAt: number }>();

async function keyOf(agent: string): Promise<string> {
  const held = keys.get(agent);
  if (held && held.renewAt > Date.now()) return held.secret;
  const body = { name: PLAYGROUND_KEY, expires_at: new Date(Date.now() + KEY_LIFE_MS).toISOString() };
  const secret = (await dataOf(http.POST("/v1/agents/{id}/keys", { ...byId(agent), body }))).key ?? "";
  keys.set(agent, { secret, renewAt: Date.now() + KEY_LIFE_MS / 2 });
  return secret;
}

export async function startConversation(agent: string, caller: Record<string, string>, words: string) {
  const trusted = holding(await keyOf(agent));
  const { id, token, catalogue } = await dataOf(trusted.POST("/v1/conversations", { body: { caller } })).catch(
    (error: unknown) => {
      keys.delete(agent);
      throw error;
    },
  );
  await dataOf(
    trusted.POST("/v1/conversations/{id}/turns", { ...byId(id), body: { turns: [{ role: "caller", text: words }] } }),
  );
  return { id, model: holding(token), questions: catalogue.connections.flatMap(({ questions }) => questions) };
}

export type Conversation = Awaited<ReturnType<typeof startConversation>>;
