import { Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { type Schemas, byId, dataOf, http } from "../api/client";
import { everything } from "../api/lists";
import { PLAYGROUND_KEY } from "../playground/conversation";
import { useMay } from "../shell/session";
import { Form } from "../ui/controls";
import { useFields } from "../ui/hooks";
import { type Key, KeyPanel, isLive } from "./KeyPanel";
import { Snippets } from "./Snippets";

export function Keys({ agent: { id } }: { agent: Schemas["AgentView"] }) {
  const { manage } = useMay();
  const [fresh, setFresh] = useState<Key>();
  const keys = useQuery({
    queryKey: ["keys", id],
    queryFn: () => everything((query) => http.GET("/v1/agents/{id}/keys", { params: { path: { id }, query } })),
    select: (keys) => keys.filter((key) => key.name !== PLAYGROUND_KEY || isLive(key)),
  });
  const revoke = (key: Key) =>
    dataOf(http.DELETE("/v1/agents/{id}/keys/{key_id}", { params: { path: { id, key_id: key.id } } }));
  const form = (done: (key: Key) => void) => <NewKey agent={id} done={done} />;
  const consequence = "It stops working at once, and so do the conversations that it started.";
  return (
    <>
      <KeyPanel
        title="Keys"
        about="A key belongs in your own server's code, which says who is calling. Never give it to the model."
        keys={keys}
        fresh={fresh}
        setFresh={setFresh}
        manage={manage ? { form, revoke, consequence } : undefined}
      />
      <Snippets agent={id} secret={fresh?.key} />
    </>
  );
}

function NewKey({ agent, done }: { agent: string; done: (key: Key) => void }) {
  const { values, field } = useFields({ name: "", expires: "" });
  const save = () => {
    const body = {
      name: values.name,
      expires_at: values.expires ? new Date(`${values.expires}T23:59:59`).toISOString() : null,
    };
    return dataOf(http.POST("/v1/agents/{id}/keys", { ...byId(agent), body })).then(done);
  };
  return (
    <Form label="Make the key" save={save}>
      <TextInput label="Name" placeholder="Production" data-autofocus {...field("name")} />
      <TextInput label="Last day" description="Optional." type="date" {...field("expires")} />
      <Text size="xs" c="dimmed">
        The key is shown once.
      </Text>
    </Form>
  );
}
