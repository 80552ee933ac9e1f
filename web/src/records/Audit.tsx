import { TextInput } from "@mantine/core";
import { ScrollText } from "lucide-react";
import { useParams } from "wouter";

import { api, dataOf, http } from "../api/client";
import { PAGE_SIZE, Pager } from "../ui/Pager";
import { Act, To } from "../ui/controls";
import { exactlyWhen, inWords, pairs } from "../ui/format";
import { useAddress } from "../ui/hooks";
import { Panel, Part, Rows, Screen, Tabs } from "../ui/layout";
import { Empty, Loaded, Note } from "../ui/states";
import { Changes } from "./Changes";
import { AgentFilter, Filter, Outcome, Scrubbed, callerOf, useAgentName } from "./parts";

const FAILURES = [
  "not_found",
  "invalid_arguments",
  "caller_required",
  "databases_off",
  "budget_exhausted",
  "rate_limited",
  "unauthenticated",
  "timeout",
  "unavailable",
  "cancelled",
];
const OUTCOMES = [{ value: "ok", label: "Answered" }, ...FAILURES.map((value) => ({ value, label: inWords(value) }))];

export default function Audit() {
  const { tab } = useParams();
  return (
    <Screen title="Audit" about="Every call is recorded before its rows leave, and so is every change.">
      <Tabs links={{ Calls: "/audit", Changes: "/audit/changes" }} />
      {tab === "changes" ? <Changes /> : <Calls />}
    </Screen>
  );
}

/** The start of a local day, or of the one after. */
function midnight(day: string | undefined, daysLater = 0): string | undefined {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

function Calls() {
  const address = useAddress();
  const agentName = useAgentName();
  const asked = api.useQuery("get", "/v1/overview", { params: { query: { range: "month" } } }).data?.questions ?? [];
  const filter = {
    agent_id: address.get("agent"),
    question_id: address.get("question"),
    conversation_id: address.get("conversation"),
    outcome: address.get("outcome"),
    since: midnight(address.get("from")),
    until: midnight(address.get("to"), 1),
  };
  const download = async () => {
    const file = await dataOf(http.GET("/v1/audit/export", { params: { query: filter }, parseAs: "blob" }));
    Object.assign(document.createElement("a"), {
      href: URL.createObjectURL(file),
      download: "askgate-calls.csv",
    }).click();
  };
  const day = (name: string, label: string) => (
    <TextInput
      label={label}
      type="date"
      value={address.get(name) ?? ""}
      onChange={({ target }) => address.set({ [name]: target.value, cursor: undefined })}
    />
  );
  return (
    <Panel>
      <Part>
        <div className="fields" style={{ gridTemplateColumns: "repeat(auto-fit, minmax(140px, 1fr))" }}>
          <AgentFilter />
          <Filter
            name="question"
            label="Question"
            any="All questions"
            options={asked.map(({ id, name }) => ({ value: id, label: name }))}
          />
          <Filter name="outcome" label="Outcome" any="All outcomes" options={OUTCOMES} />
          {day("from", "From")}
          {day("to", "To")}
          <Act readsOnly act={download}>
            Export CSV
          </Act>
        </div>
        {filter.conversation_id && (
          <Note>
            These are the calls of one conversation. <To href="/audit">Show all</To>
          </Note>
        )}
      </Part>
      <Loaded
        query={api.useQuery("get", "/v1/audit", {
          params: { query: { ...filter, cursor: address.get("cursor"), limit: PAGE_SIZE } },
        })}
      >
        {({ items, next_cursor }) => (
          <>
            {items.length === 0 ? (
              <Empty icon={ScrollText} title="No calls">
                {Object.values(filter).some(Boolean)
                  ? "None fits these filters."
                  : "Each question that an agent asks appears here, refused ones too."}
              </Empty>
            ) : (
              <Rows
                label="Calls"
                items={items}
                columns={{
                  When: ({ at, conversation_id }) => (
                    <span style={{ whiteSpace: "nowrap" }}>
                      <To href={`/conversations/${conversation_id}`}>{exactlyWhen(at)}</To>
                    </span>
                  ),
                  Question: (call) => (
                    <>
                      <span className="mono">{call.question}</span>
                      <div className="quiet" style={{ overflowWrap: "anywhere" }}>
                        <Scrubbed text={pairs(call.arguments)} />
                      </div>
                    </>
                  ),
                  Caller: (call) => (
                    <>
                      <Scrubbed text={callerOf(call)} />
                      <div className="quiet">{agentName(call.agent_id)}</div>
                    </>
                  ),
                  Outcome: ({ outcome }) => <Outcome outcome={outcome} />,
                  Rows: ({ row_count }) => row_count,
                  Took: ({ duration_ms }) => `${duration_ms}\u00a0ms`,
                }}
              />
            )}
            <Pager next={next_cursor} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
