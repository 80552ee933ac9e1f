import { Button, Group, NativeSelect, TextInput } from "@mantine/core";
import { Inbox as InboxIcon } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";

import { type Schemas, api, byId, dataOf, http } from "../api/client";
import { useConnections, useQuestions } from "../api/lists";
import { Scrubbed } from "../records/parts";
import { firstDraft } from "../review/DraftMore";
import { useMay } from "../shell/session";
import { Act, Dialog, Form, announce } from "../ui/controls";
import { useFields } from "../ui/hooks";
import { Panel, Part, Rows } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";

type Wording = Schemas["WordingGroup"];

const MOST_SHOWN = 500;

export function Inbox() {
  const { manage } = useMay();
  const [limit, setLimit] = useState(8);
  const actions = (wording: Wording) => (
    <Group gap={6} wrap="nowrap">
      <Dialog opener="Answer" title="Teach Askgate these words" button={{ size: "compact-sm" }}>
        {(close) => <Teach wording={wording} done={close} />}
      </Dialog>
      <Act size="compact-sm" act={() => dataOf(http.DELETE("/v1/unmatched/{id}", byId(wording.id)))}>
        Clear
      </Act>
    </Group>
  );
  return (
    <Panel title="Unanswered">
      <Loaded
        query={api.useQuery(
          "get",
          "/v1/unmatched",
          { params: { query: { limit } } },
          { placeholderData: (earlier) => earlier },
        )}
      >
        {({ items, next_cursor }) =>
          items.length === 0 ? (
            <Empty icon={InboxIcon} title="Nothing unanswered">
              When no question fits a caller&apos;s words, they appear here.
            </Empty>
          ) : (
            <>
              <Rows
                label="Unanswered"
                items={items}
                columns={{
                  "Callers said": ({ text }) => <Scrubbed text={text} />,
                  Times: ({ count }) => count,
                  ...(manage && { Actions: actions }),
                }}
              />
              {next_cursor && limit < MOST_SHOWN && (
                <Part>
                  <Button variant="default" onClick={() => setLimit(Math.min(limit * 4, MOST_SHOWN))}>
                    Show more
                  </Button>
                </Part>
              )}
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}

function Teach({ wording, done }: { wording: Wording; done: () => void }) {
  const [, go] = useLocation();
  const connections = useConnections().data ?? [];
  const questions = useQuestions(connections).data?.filter(({ status }) => status === "approved") ?? [];
  const { values, field } = useFields({ text: wording.text, target: "" });
  const save = async () => {
    const { text, target } = values;
    if (connections.some(({ id }) => id === target)) {
      const draft = firstDraft(
        await dataOf(
          http.POST("/v1/unmatched/{id}/draft", { ...byId(wording.id), body: { connection_id: target, text } }),
        ),
      );
      return go(`/review?connection=${target}&question=${draft.id}`);
    }
    await dataOf(
      http.POST("/v1/unmatched/{id}/phrasing", { ...byId(wording.id), body: { question_id: target, text } }),
    );
    announce("Added as a phrasing.");
    done();
  };
  const choices = [
    { value: "", label: "Choose…" },
    { group: "A new draft", items: connections.map(({ id, name }) => ({ value: id, label: `Draft from ${name}` })) },
    {
      group: "A question that already answers it",
      items: questions.map(({ id, title }) => ({ value: id, label: title })),
    },
  ];
  return (
    <Form label="Save" save={save}>
      <TextInput label="The words" {...field("text")} />
      <NativeSelect label="What should answer them?" required data-autofocus data={choices} {...field("target")} />
    </Form>
  );
}
