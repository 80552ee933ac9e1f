import { NativeSelect } from "@mantine/core";

import { useAgents } from "../api/lists";
import { inWords, pairs } from "../ui/format";
import { useAddress } from "../ui/hooks";
import { Chip } from "../ui/states";

export function Outcome({ outcome }: { outcome: string }) {
  if (outcome === "ok") return <Chip tone="good">Answered</Chip>;
  return <Chip tone={["timeout", "unavailable"].includes(outcome) ? "bad" : "warn"}>{inWords(outcome)}</Chip>;
}

/** Text in which each scrubbed part is marked. */
export function Scrubbed({ text }: { text: string }) {
  return text.split(/\[scrubbed:(\w+)\]/).map((part, index) =>
    index % 2 ? (
      <Chip key={index} tone="warn">
        {inWords(part)} removed
      </Chip>
    ) : (
      part
    ),
  );
}

export function callerOf({ caller, claimed_caller }: { caller: object; claimed_caller: object }): string {
  return (
    [pairs(caller), pairs(claimed_caller) && `claimed ${pairs(claimed_caller)}`].filter(Boolean).join("; ") ||
    "Unknown caller"
  );
}

export function useAgentName(): (id: string) => string {
  const agents = useAgents().data;
  return (id) => agents?.find((agent) => agent.id === id)?.name ?? (agents ? "A deleted agent" : "");
}

/** A filter kept in the address. Changing it goes back to the first page. */
export function Filter({
  name,
  label,
  any,
  options,
}: {
  name: string;
  label: string;
  any: string;
  options: { value: string; label: string }[];
}) {
  const address = useAddress();
  return (
    <NativeSelect
      label={label}
      data={[{ value: "", label: any }, ...options]}
      value={address.get(name) ?? ""}
      onChange={({ target }) => address.set({ [name]: target.value, cursor: undefined })}
    />
  );
}

export function AgentFilter() {
  const options = useAgents().data?.map(({ id, name }) => ({ value: id, label: name })) ?? [];
  return <Filter name="agent" label="Agent" any="All agents" options={options} />;
}
