import { useQuery } from "@tanstack/react-query";

import { byId, dataOf, http } from "../api/client";
import type { Connection } from "../connections/chips";

/** A snapshot changes only with a sync, and can be large. */
export function useSchema({ id, synced_at }: Connection) {
  return useQuery({
    queryKey: ["schema", id, synced_at],
    queryFn: () => dataOf(http.GET("/v1/connections/{id}/schema", byId(id))),
    staleTime: "static",
    placeholderData: (earlier) => earlier,
  });
}

export function useExposure({ id, synced_at }: Connection) {
  return useQuery({
    queryKey: ["exposure", id, synced_at],
    queryFn: () => dataOf(http.GET("/v1/connections/{id}/exposure", byId(id))),
    placeholderData: (earlier) => earlier,
  });
}
