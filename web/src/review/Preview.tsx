import { Text } from "@mantine/core";
import { useDebouncedValue, useSessionStorage } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { byId, dataOf, http } from "../api/client";
import { Failure, Loading } from "../ui/states";
import { AnswerRows, ArgumentInputs, CallerInputs, type Typed, asArguments } from "./Arguments";
import type { Question } from "./question";

/** Runs as soon as it has what it needs. The chosen caller carries over from one question to the next. */
export function Preview({ question }: { question: Question }) {
  const [caller, setCaller] = useSessionStorage<Typed>({
    key: `caller:${question.connection_id}`,
    defaultValue: {},
    getInitialValueInEffect: false,
  });
  const [typed, setTyped] = useState<Typed>({});
  const attributes = question.parameters.flatMap(({ bound_to }) => bound_to ?? []);
  const parameters = question.parameters.filter(({ bound_to }) => !bound_to);

  const [settledCaller] = useDebouncedValue(caller, 400);
  const [settled] = useDebouncedValue(typed, 400);
  const ready =
    attributes.every((name) => settledCaller[name]) &&
    parameters.every((it) => settled[it.name] || it.required === false || it.default !== undefined);
  const body = { caller: settledCaller, arguments: asArguments(parameters, settled) };
  const preview = useQuery({
    queryKey: ["preview", question.id, question.revision, body],
    queryFn: ({ signal }) => dataOf(http.POST("/v1/questions/{id}/preview", { ...byId(question.id), body, signal })),
    enabled: ready,
    // Each run reads the customer's database and leaves a record, so none happens unasked.
    staleTime: "static",
  });
  return (
    <>
      {question.parameters.length > 0 && (
        <div className="fields">
          <CallerInputs attributes={attributes} typed={caller} onChange={setCaller} />
          <ArgumentInputs parameters={parameters} typed={typed} onChange={setTyped} />
        </div>
      )}
      {!ready && (
        <Text size="xs" c="dimmed">
          Fill these in to see what the agent would get, from your real data.
        </Text>
      )}
      {preview.isLoading && <Loading />}
      <Failure error={preview.error} />
      {preview.data && <AnswerRows answer={preview.data} />}
    </>
  );
}
