import {
  ActionIcon,
  Group,
  NativeSelect,
  Stack,
  Text,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import {
  Bot,
  ChartColumn,
  Database,
  ListChecks,
  LogOut,
  type LucideIcon,
  MessagesSquare,
  Moon,
  Play,
  ScrollText,
  Settings,
  Sun,
  Table2,
} from "lucide-react";
import { Link, useLocation } from "wouter";

import { type Schemas, api, dataOf, http } from "../api/client";
import { announceFailure } from "../ui/controls";
import { inWords } from "../ui/format";

const PLACES: [string, string, LucideIcon][] = [
  ["/", "Overview", ChartColumn],
  ["/connections", "Connections", Database],
  ["/review", "Review", ListChecks],
  ["/schema", "Schema", Table2],
  ["/agents", "Agents", Bot],
  ["/playground", "Playground", Play],
  ["/conversations", "Conversations", MessagesSquare],
  ["/audit", "Audit", ScrollText],
  ["/settings", "Settings", Settings],
];

export function Brand() {
  return (
    <Group gap={8}>
      <img src="/assets/icon.svg" alt="" width={24} height={24} />
      <Text fw={650} fz={16}>
        Askgate
      </Text>
    </Group>
  );
}

// A full page load leaves nothing of the last person or workspace in memory.
export const signOut = (): Promise<void> => dataOf(http.DELETE("/v1/session")).then(() => location.assign("/"));

export function Sidebar({
  me,
  workspace,
  onLeave,
}: {
  me: Schemas["SignedIn"];
  workspace: Schemas["Seat"];
  onLeave: () => void;
}) {
  const [path] = useLocation();
  const { toggleColorScheme } = useMantineColorScheme();
  const mayAdd = api.useQuery("get", "/v1/sign-in-options").data?.sign_up;
  const dark = useComputedColorScheme() === "dark";
  return (
    <Stack h="100%" gap="md">
      <Stack gap="sm" px={6}>
        <Brand />
        <NativeSelect
          aria-label="Workspace"
          value={`/w/${workspace.id}`}
          data={[
            ...me.workspaces.map(({ id, name }) => ({ value: `/w/${id}`, label: name })),
            ...(mayAdd ? [{ value: "/sign-up", label: "New workspace…" }] : []),
          ]}
          onChange={({ target }) => location.assign(target.value)}
        />
      </Stack>
      <Stack component="nav" aria-label="Main" gap={2} flex={1}>
        {PLACES.map(([href, label, Icon]) => (
          <Link
            key={href}
            href={href}
            className="nav-link"
            onClick={onLeave}
            aria-current={`/${path.split("/")[1] ?? ""}` === href ? "page" : undefined}
          >
            <Icon size={16} aria-hidden />
            {label}
          </Link>
        ))}
      </Stack>
      <Group gap={6} px={6} wrap="nowrap">
        <Stack gap={0} flex={1} miw={0}>
          <Text size="xs" fw={500} truncate>
            {me.email}
          </Text>
          <span className="quiet">{inWords(workspace.role)}</span>
        </Stack>
        <ActionIcon
          variant="default"
          aria-label={dark ? "Use the light theme" : "Use the dark theme"}
          onClick={toggleColorScheme}
        >
          {dark ? <Sun size={14} /> : <Moon size={14} />}
        </ActionIcon>
        <ActionIcon variant="default" aria-label="Sign out" onClick={() => void signOut().catch(announceFailure)}>
          <LogOut size={14} />
        </ActionIcon>
      </Group>
    </Stack>
  );
}
