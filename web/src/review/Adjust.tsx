import { Checkbox, NativeSelect, Stack, Text, TextInput, Title } from "@mantine/core";
import { useState } from "react";

import { type Schemas, api, byId, dataOf, http } from "../api/client";
import { Act, Form, announce } from "../ui/controls";
import { useFields } from "../ui/hooks";
import { Chip, Loaded } from "../ui/states";
import type { Question } from "./question";

const OPERATORS: Record<Schemas["Operator"], string> = {
  equals: "is",
  not_equals: "is not",
  contains: "contains",
  less_than: "is less than",
  at_most: "is at most",
  greater_than: "is more than",
  at_least: "is at least",
  is_empty: "is empty",
  is_not_empty: "is not empty",
  in_future: "is in the future",
  in_past: "is in the past",
};
const TAKE_NO_VALUE = ["is_empty", "is_not_empty", "in_future", "in_past"];

export function Adjust({ question, done }: { question: Question; done: () => void }) {
  return (
    <Loaded query={api.useQuery("get", "/v1/questions/{id}/outline", byId(question.id))}>
      {(outline) => <Choices id={question.id} outline={outline} done={done} />}
    </Loaded>
  );
}

function Choices({ id, outline, done }: { id: string; outline: Schemas["Outline"]; done: () => void }) {
  const [droppedColumns, setDroppedColumns] = useState<string[]>([]);
  const [droppedFilters, setDroppedFilters] = useState<string[]>([]);
  const [added, setAdded] = useState<string[]>([]);
  const { values, field } = useFields({ filter: "", operator: "equals", value: "", order: "", direction: "" });

  const options = (none: string) => [
    { value: "", label: none },
    ...outline.tables.map(({ name, columns }) => ({
      group: name,
      items: columns.map((column) => ({ value: JSON.stringify({ table: name, column }), label: column })),
    })),
  ];
  const chosen = (option: string): Schemas["ColumnChoice"] => JSON.parse(option);
  const toggled = (list: string[], item: string): string[] =>
    list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
  const needsValue = !TAKE_NO_VALUE.includes(values.operator);
  const save = async () => {
    const filter = {
      operator: values.operator as Schemas["Operator"],
      value: (needsValue && values.value) || undefined,
    };
    const body = {
      drop_columns: droppedColumns,
      drop_filters: droppedFilters,
      add_columns: added.map(chosen),
      add_filters: values.filter ? [{ ...chosen(values.filter), ...filter }] : [],
      order_by: values.order ? [{ ...chosen(values.order), descending: values.direction === "descending" }] : [],
    };
    await dataOf(http.POST("/v1/questions/{id}/adjust", { ...byId(id), body }));
    announce("Saved as a new revision.");
    done();
  };

  return (
    <Form
      label="Save as a new revision"
      save={save}
      beside={
        <Act readsOnly act={async () => done()}>
          Cancel
        </Act>
      }
    >
      <Title order={3}>Columns</Title>
      <div className="fields">
        {outline.columns.map(({ name }) => (
          <Checkbox
            key={name}
            label={name}
            checked={!droppedColumns.includes(name)}
            onChange={() => setDroppedColumns(toggled(droppedColumns, name))}
          />
        ))}
        {added.map((option) => (
          <Checkbox
            key={option}
            label={
              <>
                {chosen(option).column} <Chip tone="accent">from {chosen(option).table}</Chip>
              </>
            }
            checked
            onChange={() => setAdded(toggled(added, option))}
          />
        ))}
      </div>
      <div className="fields">
        <NativeSelect
          aria-label="Add a column"
          data={options("Add a column…")}
          value=""
          onChange={({ target }) => setAdded([...new Set([...added, target.value])])}
        />
      </div>

      <Title order={3}>Filters</Title>
      <Stack gap={8}>
        {outline.filters.map(({ id, words, removable }) => (
          <Checkbox
            key={id}
            label={words}
            description={!removable && "Keeps the rows to the caller's own, so it cannot be dropped."}
            disabled={!removable}
            checked={!droppedFilters.includes(id)}
            onChange={() => setDroppedFilters(toggled(droppedFilters, id))}
          />
        ))}
      </Stack>
      <div className="fields">
        <NativeSelect aria-label="Add a filter" data={options("Add a filter…")} {...field("filter")} />
        {values.filter && (
          <NativeSelect
            aria-label="Comparison"
            data={Object.entries(OPERATORS).map(([value, label]) => ({ value, label }))}
            {...field("operator")}
          />
        )}
        {values.filter && needsValue && (
          <TextInput aria-label="Value" placeholder="Empty: the model supplies it" {...field("value")} />
        )}
      </div>

      <Title order={3}>Order</Title>
      <Text c="dimmed">
        Now by{" "}
        {outline.order.map(({ words, descending }) => words + (descending ? ", highest first" : "")).join("; then ") ||
          "nothing"}
        .
      </Text>
      <div className="fields">
        <NativeSelect aria-label="Order by" data={options("Keep this order")} {...field("order")} />
        {values.order && (
          <NativeSelect
            aria-label="Direction"
            data={[
              { value: "", label: "Lowest or oldest first" },
              { value: "descending", label: "Highest or newest first" },
            ]}
            {...field("direction")}
          />
        )}
      </div>
    </Form>
  );
}
