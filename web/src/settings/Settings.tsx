import { useParams } from "wouter";

import { useMay } from "../shell/session";
import { Screen, Tabs } from "../ui/layout";
import { Account } from "./Account";
import { ApiKeys } from "./ApiKeys";
import { General } from "./General";
import { Members } from "./Members";

export default function Settings() {
  const { tab } = useParams();
  const { own } = useMay();
  return (
    <Screen title="Settings">
      <Tabs
        links={{
          Members: "/settings",
          ...(own && { "API keys": "/settings/keys" }),
          "Workspace and retention": "/settings/workspace",
          "Your account": "/settings/account",
        }}
      />
      {tab === "keys" ? <ApiKeys /> : tab === "workspace" ? <General /> : tab === "account" ? <Account /> : <Members />}
    </Screen>
  );
}
