import { useQuery } from "@tanstack/react-query";

import { dataOf, http } from "./client";

interface Page<T> {
  items: T[];
  next_cursor: string | null;
}
type Paging = { cursor?: string; limit: number };

export async function everything<T>(
  read: (query: Paging) => Promise<{ data?: Page<T>; response: Response }>,
): Promise<T[]> {
  const items: T[] = [];
  let cursor: string | undefined;
  do {
    const page = await dataOf(read({ cursor, limit: 500 }));
    items.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return items;
}

const SYNC_POLL_MS = 400;

export function useConnections() {
  return useQuery({
    queryKey: ["connections"],
    queryFn: () => everything((query) => http.GET("/v1/connections", { params: { query } })),
    refetchInterval: ({ state }) => state.data?.some(({ status }) => status === "syncing") && SYNC_POLL_MS,
  });
}

export function useAgents() {
  return useQuery({
    queryKey: ["agents"],
    queryFn: () => everything((query) => http.GET("/v1/agents", { params: { query } })),
  });
}

/** Read again after each sync, which may have drafted or suspended some. */
export function useQuestions(connections: { id: string; synced_at?: string | null }[]) {
  const of = (id: string) =>
    everything((query) => http.GET("/v1/connections/{id}/questions", { params: { path: { id }, query } }));
  return useQuery({
    queryKey: ["questions", connections.map(({ id, synced_at }) => [id, synced_at])],
    queryFn: async () => (await Promise.all(connections.map(({ id }) => of(id)))).flat(),
    placeholderData: (earlier) =>
      earlier?.filter((question) => connections.some(({ id }) => id === question.connection_id)),
  });
}
