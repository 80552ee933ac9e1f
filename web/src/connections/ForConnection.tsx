import { NativeSelect } from "@mantine/core";
import type { ReactNode } from "react";
import { useSearchParams } from "wouter";

import { useConnections } from "../api/lists";
import { Panel, Screen } from "../ui/layout";
import { Loaded } from "../ui/states";
import { NoConnections, NoSuchConnection } from "./Connections";
import type { Connection } from "./chips";

interface Props {
  title: string;
  about: string;
  actions?: (connection: Connection) => ReactNode;
  children: (connection: Connection) => ReactNode;
}

/** A screen about one connection, chosen in the address. */
export function ForConnection({ title, about, actions, children }: Props) {
  const [params, setParams] = useSearchParams();
  const connections = useConnections();
  const all = connections.data ?? [];
  const chosen = params.has("connection") ? all.find(({ id }) => id === params.get("connection")) : all[0];
  const controls = chosen && (
    <>
      <NativeSelect
        aria-label="Connection"
        value={chosen.id}
        data={all.map(({ id, name }) => ({ value: id, label: name }))}
        onChange={({ target }) => setParams({ connection: target.value })}
      />
      {actions?.(chosen)}
    </>
  );
  return (
    <Screen title={title} about={about} actions={controls}>
      {chosen ? (
        <div key={chosen.id}>{children(chosen)}</div>
      ) : (
        <Panel>
          <Loaded query={connections}>{() => (all.length > 0 ? <NoSuchConnection /> : <NoConnections />)}</Loaded>
        </Panel>
      )}
    </Screen>
  );
}
