import { NativeSelect, TextInput, Textarea } from "@mantine/core";
import { useState } from "react";

import { type Schemas, byId, dataOf, http } from "../api/client";
import { Form, announce } from "../ui/controls";
import { linesOf } from "../ui/format";
import { useFields } from "../ui/hooks";
import { type Question, awaitsApproval } from "./question";

const MASKS = [
  { value: "", label: "Shown" },
  { value: "last_four", label: "Last four only" },
  { value: "hide", label: "Hidden" },
];

export function Reword({ question, done }: { question: Question; done: () => void }) {
  const { values, field } = useFields({
    title: question.title,
    name: question.name,
    result_hint: question.result_hint ?? "",
    phrasings: question.phrasings.join("\n"),
    row_limit: String(question.row_limit),
    time_limit_ms: String(question.time_limit_ms),
  });
  const [masks, setMasks] = useState<Record<string, string>>(question.masks);
  const save = async () => {
    const body = {
      ...values,
      phrasings: linesOf(values.phrasings),
      row_limit: Number(values.row_limit),
      time_limit_ms: Number(values.time_limit_ms),
      masks: Object.fromEntries(Object.entries(masks).filter(([, mask]) => mask)) as Record<string, Schemas["Mask"]>,
    };
    const saved = await dataOf(http.PATCH("/v1/questions/{id}", { ...byId(question.id), body }));
    announce(saved.status !== "draft" && awaitsApproval(saved) ? "Saved. The change needs a new approval." : "Saved.");
    done();
  };
  return (
    <Form label="Save" save={save}>
      <TextInput label="Title" data-autofocus {...field("title")} />
      <TextInput label="Tool name" {...field("name")} />
      <Textarea label="How callers ask" description="One way to a line." rows={5} {...field("phrasings")} />
      <Textarea
        label="Result hint"
        description="Tells the model how to read the rows."
        rows={2}
        {...field("result_hint")}
      />
      <div className="fields">
        <TextInput label="Most rows" type="number" min={1} {...field("row_limit")} />
        <TextInput label="Time limit (ms)" type="number" min={10} {...field("time_limit_ms")} />
      </div>
      <div className="fields">
        {question.columns.map(({ name }) => (
          <NativeSelect
            key={name}
            label={`Column ${name}`}
            data={MASKS}
            value={masks[name] ?? ""}
            onChange={({ target }) => setMasks({ ...masks, [name]: target.value })}
          />
        ))}
      </div>
    </Form>
  );
}
