import { Database } from "lucide-react";

import { useConnections } from "../api/lists";
import { useMay } from "../shell/session";
import { ButtonTo, To } from "../ui/controls";
import { Panel, Rows, Screen } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { SafetyChips, StatusChip, placeOf } from "./chips";

export function NoConnections() {
  return (
    <Empty
      icon={Database}
      title="Connect your first database"
      action={useMay().manage && <ButtonTo href="/connections/new">Connect a database</ButtonTo>}
    >
      Askgate seals the connection string, reads the schema, and drafts the questions that your callers are likely to
      ask.
    </Empty>
  );
}

export function NoSuchConnection() {
  return (
    <Empty
      icon={Database}
      title="There is no such connection"
      action={<ButtonTo href="/connections">See all connections</ButtonTo>}
    >
      It may have been deleted.
    </Empty>
  );
}

export default function Connections() {
  const connections = useConnections();
  const mayAdd = useMay().manage && Boolean(connections.data?.length);
  return (
    <Screen
      title="Connections"
      about="The databases that agents may answer from."
      actions={mayAdd && <ButtonTo href="/connections/new">Connect a database</ButtonTo>}
    >
      <Panel>
        <Loaded query={connections}>
          {(items) =>
            items.length === 0 ? (
              <NoConnections />
            ) : (
              <Rows
                label="Connections"
                items={items}
                columns={{
                  Name: (item) => <To href={`/connections/${item.id}`}>{item.name}</To>,
                  Database: (item) => <span className="mono">{placeOf(item)}</span>,
                  Status: (item) => <StatusChip connection={item} />,
                  Safety: (item) => <SafetyChips connection={item} />,
                  Questions: (item) => <To href={`/review?connection=${item.id}`}>{item.question_count}</To>,
                }}
              />
            )
          }
        </Loaded>
      </Panel>
    </Screen>
  );
}
