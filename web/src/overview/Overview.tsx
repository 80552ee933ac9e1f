import { Group, SegmentedControl, Text } from "@mantine/core";
import { ChartColumn, Circle, CircleCheck } from "lucide-react";

import { type Schemas, api } from "../api/client";
import { useAgents, useConnections } from "../api/lists";
import { To } from "../ui/controls";
import { useAddress } from "../ui/hooks";
import { Panel, Part, Rows, Screen } from "../ui/layout";
import { Empty, Loaded, Note } from "../ui/states";
import { Inbox } from "./Inbox";
import { Plot } from "./Plot";

type Range = Schemas["Range"];

const RANGES: { value: Range; label: string }[] = [
  { value: "day", label: "24 hours" },
  { value: "week", label: "7 days" },
  { value: "month", label: "30 days" },
];

export function Overview() {
  const address = useAddress();
  const range = RANGES.find(({ value }) => value === address.get("range"))?.value ?? "day";
  const overview = api.useQuery(
    "get",
    "/v1/overview",
    { params: { query: { range } } },
    { refetchInterval: 30_000, placeholderData: (earlier) => earlier },
  );
  return (
    <Screen
      title="Overview"
      actions={
        <SegmentedControl aria-label="Range" value={range} data={RANGES} onChange={(range) => address.set({ range })} />
      }
    >
      <Loaded query={overview}>
        {(data) => (
          <>
            <FirstSteps overview={data} />
            {data.attention.map(({ text, connection_id, question_id }) => (
              <Note key={text} tone="warn">
                {text}{" "}
                <To
                  href={
                    question_id
                      ? `/review?connection=${connection_id}&question=${question_id}`
                      : `/connections/${connection_id}`
                  }
                >
                  Open
                </To>
              </Note>
            ))}
            <Plots buckets={data.buckets} range={range} />
            <div className="columns">
              <MostAsked questions={data.questions} />
              <Inbox />
            </div>
          </>
        )}
      </Loaded>
    </Screen>
  );
}

function FirstSteps({ overview }: { overview: Schemas["Overview"] }) {
  const connections = useConnections().data;
  const agents = useAgents().data;
  if (!connections || !agents) return null;
  const steps: [string, string, boolean][] = [
    ["Connect a database", connections.length > 0 ? "/connections" : "/connections/new", connections.length > 0],
    ["Approve the questions that agents may ask", "/review", overview.approved_count > 0],
    ["Add an agent, and give it a key", "/agents", agents.length > 0],
  ];
  if (steps.every(([, , done]) => done)) return null;
  return (
    <Panel title="Get your first agent answering" about="It takes about five minutes, and no SQL.">
      <Part>
        {steps.map(([label, href, done]) => (
          <Group key={label} gap={10} wrap="nowrap">
            {done ? (
              <CircleCheck size={18} color="var(--good)" aria-label="Done" />
            ) : (
              <Circle size={18} color="var(--mantine-color-placeholder)" aria-hidden />
            )}
            {done ? <Text c="dimmed">{label}</Text> : <To href={href}>{label}</To>}
          </Group>
        ))}
      </Part>
    </Panel>
  );
}

function Plots({ buckets, range }: { buckets: Schemas["Bucket"][]; range: Range }) {
  const clock = new Intl.DateTimeFormat(
    undefined,
    range === "month" ? { month: "short", day: "numeric" } : { weekday: "short", hour: "numeric", minute: "2-digit" },
  );
  const points = (value: (bucket: Schemas["Bucket"]) => number) =>
    buckets.map((bucket) => ({ label: clock.format(new Date(bucket.at)), value: value(bucket) }));
  const sum = (field: "calls" | "failures" | "total_ms"): number =>
    buckets.reduce((total, bucket) => total + bucket[field], 0);
  const mean = (total: number, calls: number): number => Math.round((total / (calls || 1)) * 10) / 10;
  return (
    <div className="columns" style={{ gridTemplateColumns: "repeat(auto-fit, minmax(min(100%, 260px), 1fr))" }}>
      <Plot
        title="Calls"
        total={sum("calls").toLocaleString()}
        unit=""
        colour="var(--mantine-color-brand-5)"
        points={points(({ calls }) => calls)}
      />
      <Plot
        title="Refused or failed"
        total={sum("failures").toLocaleString()}
        unit=""
        colour="#e8833a"
        points={points(({ failures }) => failures)}
      />
      <Plot
        title="Mean latency"
        total={`${mean(sum("total_ms"), sum("calls"))} ms`}
        unit=" ms"
        colour="#1fa59a"
        points={points(({ total_ms, calls }) => mean(total_ms, calls))}
      />
    </div>
  );
}

function MostAsked({ questions }: { questions: Schemas["AskedQuestion"][] }) {
  return (
    <Panel title="Most asked">
      {questions.length === 0 ? (
        <Empty icon={ChartColumn} title="No calls in this range">
          The questions that callers ask most appear here.
        </Empty>
      ) : (
        <Rows
          label="Most asked"
          items={questions.slice(0, 8)}
          columns={{
            Question: ({ id, name }) => <To href={`/audit?question=${id}`}>{name}</To>,
            Calls: ({ calls }) => calls.toLocaleString(),
            Failed: ({ failures }) => failures.toLocaleString(),
          }}
        />
      )}
    </Panel>
  );
}
