import { Button, Skeleton, Stack, Text, Title } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { messageOf } from "../api/client";

export type Tone = "plain" | "accent" | "good" | "warn" | "bad";

const ICONS: Record<Tone, LucideIcon> = {
  plain: Info,
  accent: Info,
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert,
};

export function Chip({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className="chip" data-tone={tone}>
      {children}
    </span>
  );
}

export function Note({ tone = "plain", title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className="note" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon size={16} aria-hidden />
      <div>
        {title && <Text fw={600}>{title}</Text>}
        {children}
      </div>
    </div>
  );
}

/** The server sets names between backticks. */
export function Sentence({ text }: { text: string }) {
  return text.split(/`([^`]*)`/).map((part, index) =>
    index % 2 ? (
      <code key={index} className="mono">
        {part}
      </code>
    ) : (
      part
    ),
  );
}

export function Failure({ error }: { error: unknown }) {
  return error ? (
    <Note tone="bad">
      <Sentence text={messageOf(error)} />
    </Note>
  ) : null;
}

export function Empty({
  icon: Icon,
  title,
  children,
  action,
}: {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
  action?: ReactNode;
}) {
  return (
    <Stack className="card-part" align="center" gap={6} py={44} ta="center">
      <span className="note" data-tone="accent">
        <Icon size={20} aria-hidden />
      </span>
      <Title order={2} mt={6}>
        {title}
      </Title>
      <Text c="dimmed" maw={440} mb={action ? "xs" : 0}>
        {children}
      </Text>
      {action}
    </Stack>
  );
}

export function Loading() {
  return (
    <Stack className="card-part" gap="sm" role="status" aria-label="Loading">
      {["40%", "100%", "85%", "92%"].map((width) => (
        <Skeleton key={width} h={16} w={width} />
      ))}
    </Stack>
  );
}

/** Shows a query's data, or that it is loading, or why it failed. Data already shown stays through a failed refresh. */
export function Loaded<T>({
  query,
  children,
}: {
  query: UseQueryResult<T, unknown>;
  children: (data: T) => ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  return (
    <Stack className="card-part" align="flex-start" gap="sm">
      <Failure error={query.error} />
      <Button variant="default" loading={query.isFetching} onClick={() => void query.refetch()}>
        Try again
      </Button>
    </Stack>
  );
}
