import { Anchor, Group, TextInput } from "@mantine/core";
import { useState } from "react";

import { dataOf, http } from "../api/client";
import { signOut } from "../shell/Sidebar";
import { Act, Form, To } from "../ui/controls";
import { useFields } from "../ui/hooks";
import { Note } from "../ui/states";
import { Email, Gate, Password, SingleSignOn, useSignInOptions } from "./Gate";

const SSO_FAILURES: Record<string, string> = {
  forbidden: "That account has no access here. Ask an owner to invite its email address.",
};

const signIn = (body: { email: string; password: string }) => dataOf(http.POST("/v1/session", { body }));

export function SignIn({ failure }: { failure: string | null }) {
  const { values, field } = useFields({ email: "", password: "" });
  const options = useSignInOptions();
  return (
    <Gate title="Sign in">
      {failure && <Note tone="bad">{SSO_FAILURES[failure] ?? "Single sign-on did not finish. Try again."}</Note>}
      <Form label="Sign in" wide save={() => signIn(values)}>
        <Email autoFocus {...field("email")} />
        <Password {...field("password")} />
      </Form>
      <SingleSignOn />
      <Group justify="space-between">
        <To href="/forgot">Forgot your password?</To>
        {options?.sign_up && <To href="/sign-up">Create a workspace</To>}
      </Group>
    </Gate>
  );
}

export function SignInAgain({ email }: { email: string }) {
  const { values, field } = useFields({ email, password: "" });
  return (
    <Gate title="Your session has ended" about="Sign in again to carry on where you were.">
      <Form label="Sign in" wide save={() => signIn(values)}>
        <Email value={email} readOnly />
        <Password data-autofocus {...field("password")} />
      </Form>
      <SingleSignOn />
      <Anchor href="/">Use another account</Anchor>
    </Gate>
  );
}

/** Someone who has an account gives its password, and gets a further workspace. */
export function SignUp({ email = "" }: { email?: string }) {
  const { values, field } = useFields({ workspace_name: "", email, password: "" });
  const create = async () => {
    const { workspaces } = await dataOf(http.POST("/v1/sign-up", { body: values }));
    location.assign(`/w/${workspaces.at(-1)?.id}`);
  };
  return (
    <Gate title="Create a workspace">
      <Form label="Create the workspace" wide readsOnly save={create}>
        <TextInput label="Company or team" required autoFocus {...field("workspace_name")} />
        <Email {...field("email")} />
        <Password fresh={!email} {...field("password")} />
      </Form>
      <To href="/">{email ? "Back" : "Sign in instead"}</To>
    </Gate>
  );
}

export function Forgot() {
  const { values, field } = useFields({ email: "" });
  const [sent, setSent] = useState(false);
  const mail = useSignInOptions()?.mail;
  return (
    <Gate title="Reset your password">
      {mail === false && (
        <Note>
          This service sends no mail. Ask an owner of your workspace, or whoever runs Askgate, for a reset link.
        </Note>
      )}
      {sent && (
        <Note tone="good">If that address has an account, a link is on its way. It works once, for an hour.</Note>
      )}
      {mail && !sent && (
        <Form
          label="Send a link"
          wide
          save={() => dataOf(http.POST("/v1/password-resets", { body: values })).then(() => setSent(true))}
        >
          <Email autoFocus {...field("email")} />
        </Form>
      )}
      <To href="/">Back to sign-in</To>
    </Gate>
  );
}

export function NoWorkspace() {
  return (
    <Gate
      title="No workspace yet"
      about="You are signed in, but belong to no workspace. Open an invitation link to join one."
    >
      <Act act={signOut}>Sign out</Act>
    </Gate>
  );
}
