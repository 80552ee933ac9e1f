import { Button, Divider, Stack, TextInput, type TextInputProps } from "@mantine/core";
import type { ReactNode } from "react";

import { api } from "../api/client";
import { Brand } from "../shell/Sidebar";
import { Panel, Part, Screen } from "../ui/layout";

/** The frame of every screen that comes before a workspace. */
export function Gate({ title, about, children }: { title: string; about?: string; children: ReactNode }) {
  return (
    <main className="gate">
      <Stack w="100%" maw={400} gap="lg">
        <Brand />
        <Panel>
          <Part>
            <Screen title={title} about={about}>
              {children}
            </Screen>
          </Part>
        </Panel>
      </Stack>
    </main>
  );
}

export const useSignInOptions = () => api.useQuery("get", "/v1/sign-in-options").data;

export function SingleSignOn() {
  if (!useSignInOptions()?.sso) return null;
  return (
    <>
      <Divider label="or" />
      <Button component="a" href="/v1/sso/start" variant="default">
        Continue with single sign-on
      </Button>
    </>
  );
}

export function Email(props: TextInputProps) {
  return <TextInput label="Email" type="email" autoComplete="username" required {...props} />;
}

export function Password({ fresh, ...props }: TextInputProps & { fresh?: boolean }) {
  const kind = fresh
    ? { autoComplete: "new-password", description: "At least 10 characters.", minLength: 10 }
    : { autoComplete: "current-password" };
  return <TextInput label="Password" type="password" required {...kind} {...props} />;
}
