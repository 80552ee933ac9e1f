import { Burger, Drawer, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Compass } from "lucide-react";
import { type ComponentType, Suspense, lazy } from "react";
import { Route, Switch } from "wouter";

import type { Schemas } from "../api/client";
import { Overview } from "../overview/Overview";
import { ButtonTo } from "../ui/controls";
import { Panel, Screen } from "../ui/layout";
import { Empty, Loading, Note } from "../ui/states";
import { Brand, Sidebar } from "./Sidebar";
import { RoleContext, useWorkspace } from "./session";

const SCREENS: Record<string, ComponentType> = {
  "/": Overview,
  "/connections": lazy(() => import("../connections/Connections")),
  "/connections/new": lazy(() => import("../connections/Connect")),
  "/connections/:id": lazy(() => import("../connections/Connection")),
  "/review": lazy(() => import("../review/Review")),
  "/review/write": lazy(() => import("../review/Write")),
  "/schema": lazy(() => import("../schema/Schema")),
  "/agents": lazy(() => import("../agents/Agents")),
  "/agents/:id/:tab?": lazy(() => import("../agents/Agent")),
  "/playground": lazy(() => import("../playground/Playground")),
  "/conversations": lazy(() => import("../records/Conversations")),
  "/conversations/:id": lazy(() => import("../records/Conversation")),
  "/audit/:tab?": lazy(() => import("../records/Audit")),
  "/settings/:tab?": lazy(() => import("../settings/Settings")),
};

export function Frame({ me, workspace }: { me: Schemas["SignedIn"]; workspace: Schemas["Seat"] }) {
  const [menuOpen, { open, close }] = useDisclosure();
  const switchedOff = useWorkspace().data?.agents_enabled === false;
  const sidebar = <Sidebar me={me} workspace={workspace} onLeave={close} />;
  return (
    <RoleContext value={workspace.role}>
      <div className="frame">
        <aside className="sidebar">{sidebar}</aside>
        <header className="topbar">
          <Brand />
          <Burger size="sm" opened={menuOpen} onClick={open} aria-label="Open the menu" />
        </header>
        <Drawer
          opened={menuOpen}
          onClose={close}
          size={272}
          title="Menu"
          closeButtonProps={{ "aria-label": "Close" }}
          styles={{ body: { height: "calc(100% - 60px)" } }}
        >
          {sidebar}
        </Drawer>
        <Stack component="main" className="content" gap="md">
          {switchedOff && (
            <Note tone="warn">Every agent in this workspace is switched off. No call gets an answer.</Note>
          )}
          <Suspense fallback={<Loading />}>
            <Switch>
              {Object.entries(SCREENS).map(([path, Shown]) => (
                <Route key={path} path={path}>
                  <Shown />
                </Route>
              ))}
              <Route>
                <Screen title="Not found">
                  <Panel>
                    <Empty
                      icon={Compass}
                      title="There is no such page"
                      action={<ButtonTo href="/">Go to the overview</ButtonTo>}
                    >
                      The address may be mistyped, or out of date.
                    </Empty>
                  </Panel>
                </Screen>
              </Route>
            </Switch>
          </Suspense>
        </Stack>
      </div>
    </RoleContext>
  );
}
