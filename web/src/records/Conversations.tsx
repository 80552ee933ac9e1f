import { TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { MessagesSquare } from "lucide-react";

import { api } from "../api/client";
import { PAGE_SIZE, Pager } from "../ui/Pager";
import { To } from "../ui/controls";
import { exactlyWhen } from "../ui/format";
import { useAddress } from "../ui/hooks";
import { Panel, Part, Rows, Screen } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { AgentFilter, Scrubbed, callerOf, useAgentName } from "./parts";

export default function Conversations() {
  const address = useAddress();
  const agentName = useAgentName();
  const [caller] = useDebouncedValue(address.get("caller"), 300);
  const query = { agent_id: address.get("agent"), caller, cursor: address.get("cursor"), limit: PAGE_SIZE };
  return (
    <Screen
      title="Conversations"
      about="Each call or chat, with its transcript. Secrets and card numbers are removed before anything is stored."
    >
      <Panel>
        <Part>
          <div className="fields">
            <AgentFilter />
            <TextInput
              label="Caller"
              type="search"
              placeholder="An id, phone or email"
              value={address.get("caller") ?? ""}
              onChange={({ target }) => address.set({ caller: target.value, cursor: undefined })}
            />
          </div>
        </Part>
        <Loaded query={api.useQuery("get", "/v1/conversations", { params: { query } })}>
          {({ items, next_cursor }) => (
            <>
              {items.length === 0 ? (
                <Empty icon={MessagesSquare} title="No conversations">
                  {query.agent_id || caller
                    ? "None fits these filters."
                    : "They appear here as soon as an agent starts one."}
                </Empty>
              ) : (
                <Rows
                  label="Conversations"
                  items={items}
                  columns={{
                    Started: ({ id, started_at }) => <To href={`/conversations/${id}`}>{exactlyWhen(started_at)}</To>,
                    Agent: ({ agent_id }) => agentName(agent_id),
                    Caller: (conversation) => <Scrubbed text={callerOf(conversation)} />,
                    Calls: ({ call_count }) => call_count,
                    Rows: ({ row_count }) => row_count,
                    Turns: ({ turn_count }) => turn_count,
                  }}
                />
              )}
              <Pager next={next_cursor} />
            </>
          )}
        </Loaded>
      </Panel>
    </Screen>
  );
}
