import { Checkbox, Stack, Switch, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Bot } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";

import { dataOf, http } from "../api/client";
import { useAgents, useConnections } from "../api/lists";
import { useMay, useWorkspace } from "../shell/session";
import { Dialog, Form, To, announceFailure } from "../ui/controls";
import { count, when } from "../ui/format";
import { useFields } from "../ui/hooks";
import { Panel, Part, Rows, Screen } from "../ui/layout";
import { Chip, Empty, Loaded } from "../ui/states";

export default function Agents() {
  const agents = useAgents();
  const connections = useConnections().data ?? [];
  const add = useMay().manage && (
    <Dialog opener="Add an agent" button={{ variant: "filled" }}>
      {() => <NewAgent />}
    </Dialog>
  );
  return (
    <Screen
      title="Agents"
      about="Each voice or chat application has its own keys, questions and budgets."
      actions={Boolean(agents.data?.length) && add}
    >
      <Panel>
        <Loaded query={agents}>
          {(items) =>
            items.length === 0 ? (
              <Empty icon={Bot} title="No agents yet" action={add}>
                An agent gets a key, and can then ask your approved questions over MCP or REST.
              </Empty>
            ) : (
              <Rows
                label="Agents"
                items={items}
                columns={{
                  Name: ({ id, name }) => <To href={`/agents/${id}`}>{name}</To>,
                  Databases: ({ databases_enabled }) =>
                    databases_enabled ? <Chip tone="good">On</Chip> : <Chip>Off</Chip>,
                  Connections: ({ connection_ids }) =>
                    connections
                      .filter(({ id }) => connection_ids.includes(id))
                      .map(({ name }) => name)
                      .join(", ") || "None",
                  Questions: ({ question_ids }) =>
                    question_ids ? count(question_ids.length, "chosen question") : "All that are approved",
                  Added: ({ created_at }) => when(created_at),
                }}
              />
            )
          }
        </Loaded>
      </Panel>
      <MasterSwitch />
    </Screen>
  );
}

function MasterSwitch() {
  const enabled = useWorkspace().data?.agents_enabled;
  const { manage } = useMay();
  const flip = useMutation({
    mutationFn: (agents_enabled: boolean) => dataOf(http.PATCH("/v1/workspace", { body: { agents_enabled } })),
    onError: announceFailure,
  });
  if (enabled === undefined) return null;
  return (
    <Panel>
      <Part>
        <Switch
          label="Agents may answer"
          description="Turn this off to stop every agent in the workspace at once, in calls already running too."
          checked={enabled}
          disabled={!manage || flip.isPending}
          onChange={() => flip.mutate(!enabled)}
        />
      </Part>
    </Panel>
  );
}

export function ConnectionChoice({ chosen, onChange }: { chosen: string[]; onChange: (ids: string[]) => void }) {
  const connections = useConnections().data ?? [];
  return (
    <Checkbox.Group
      label="Connections"
      description={connections.length === 0 && "There are none yet."}
      value={chosen}
      onChange={onChange}
    >
      <Stack gap={8} mt={6}>
        {connections.map(({ id, name }) => (
          <Checkbox key={id} value={id} label={name} />
        ))}
      </Stack>
    </Checkbox.Group>
  );
}

function NewAgent() {
  const [, go] = useLocation();
  const { values, field } = useFields({ name: "" });
  const connections = useConnections().data ?? [];
  const [chosen, setChosen] = useState(connections.length === 1 ? connections.map(({ id }) => id) : []);
  const save = async () =>
    go(`/agents/${(await dataOf(http.POST("/v1/agents", { body: { ...values, connection_ids: chosen } }))).id}`);
  return (
    <Form label="Add the agent" save={save}>
      <TextInput label="Name" placeholder="Support line" required data-autofocus {...field("name")} />
      <ConnectionChoice chosen={chosen} onChange={setChosen} />
    </Form>
  );
}
