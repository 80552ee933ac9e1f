import { Checkbox, NativeSelect, Text, TextInput } from "@mantine/core";
import { useState } from "react";

import { type Schemas, byId, dataOf, http } from "../api/client";
import type { Connection } from "../connections/chips";
import { useSchema } from "../schema/exposure";
import { useWorkspace } from "../shell/session";
import { Form, announce } from "../ui/controls";
import { count, fullName, tableLabel } from "../ui/format";
import { useAddress, useFields } from "../ui/hooks";

/** The first new draft. When there is none, the reasons are thrown as a problem. */
export function firstDraft({ items, refused }: Schemas["Drafted"]): Schemas["QuestionView"] {
  if (!items[0])
    throw {
      detail: `Nothing new was drafted. ${refused
        .slice(0, 3)
        .map(({ name, detail }) => `${name}: ${detail}`)
        .join(" ")}`,
    };
  announce(`Added ${count(items.length, "draft")}.`);
  return items[0];
}

export function DraftMore({ connection, done }: { connection: Connection; done: () => void }) {
  const address = useAddress();
  const { values, field } = useFields({ sentence: "", table: "" });
  const [useModel, setUseModel] = useState(false);
  const tables = useSchema(connection).data?.tables.filter(({ kind }) => kind !== "partition") ?? [];
  const hasModel = useWorkspace().data?.has_drafting_model;
  const save = async () => {
    const body = values.table
      ? { table: values.table }
      : { sentence: values.sentence || undefined, use_model: useModel };
    const draft = firstDraft(await dataOf(http.POST("/v1/connections/{id}/drafts", { ...byId(connection.id), body })));
    address.set({ show: "waiting", question: draft.id });
    done();
  };
  return (
    <Form label="Draft" save={save}>
      <TextInput
        label="What would a caller ask?"
        placeholder="When does my subscription renew?"
        data-autofocus
        required={!values.table && !useModel}
        disabled={Boolean(values.table)}
        {...field("sentence")}
      />
      <NativeSelect
        label="Or draft everything for a table"
        data={[
          { value: "", label: "Choose a table…" },
          ...tables.map((table) => ({ value: fullName(table), label: tableLabel(table) })),
        ]}
        {...field("table")}
      />
      {hasModel && (
        <Checkbox
          label="Or let the language model suggest several"
          checked={useModel}
          onChange={({ target }) => setUseModel(target.checked)}
        />
      )}
      {hasModel && (
        <Text size="xs" c="dimmed">
          The model is sent your schema and description, never rows.
        </Text>
      )}
    </Form>
  );
}
