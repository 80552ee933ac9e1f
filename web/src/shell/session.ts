import { useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";

import { SESSION, type Schemas, api, codeOf, dataOf, http, rememberSession } from "../api/client";

/** Null when nobody is signed in. */
export function useSession() {
  return useQuery({
    queryKey: SESSION,
    queryFn: () =>
      dataOf(http.GET("/v1/session")).then(rememberSession, (error: unknown) => {
        if (codeOf(error) === "unauthenticated") return null;
        throw error;
      }),
  });
}

export const RoleContext = createContext<Schemas["MemberRole"]>("viewer");

/** The server decides; this only hides what would be refused. */
export function useMay() {
  const role = use(RoleContext);
  return { manage: role !== "viewer", own: role === "owner" };
}

export const useWorkspace = () => api.useQuery("get", "/v1/workspace");
