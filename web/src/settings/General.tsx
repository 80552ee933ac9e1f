import { Checkbox, TextInput } from "@mantine/core";
import { useState } from "react";

import { type Schemas, dataOf, http } from "../api/client";
import { useMay, useWorkspace } from "../shell/session";
import { Form, announce } from "../ui/controls";
import { useFields } from "../ui/hooks";
import { Panel, Part } from "../ui/layout";
import { Loaded, Note } from "../ui/states";

export function General() {
  return (
    <Panel>
      <Loaded query={useWorkspace()}>{(workspace) => <Fields workspace={workspace} />}</Loaded>
    </Panel>
  );
}

function Fields({ workspace }: { workspace: Schemas["WorkspaceView"] }) {
  const { own } = useMay();
  const { values, field } = useFields({
    name: workspace.name,
    conversations: String(workspace.conversation_days ?? ""),
    audit: String(workspace.audit_days ?? ""),
  });
  const [twoPeople, setTwoPeople] = useState(workspace.require_second_approver);
  const days = (typed: string): number | null => (typed ? Number(typed) : null);
  const sooner = (typed: string, present?: number | null): boolean => (days(typed) ?? Infinity) < (present ?? Infinity);
  const deletes =
    sooner(values.conversations, workspace.conversation_days) || sooner(values.audit, workspace.audit_days);
  const save = async () => {
    const body = {
      name: values.name,
      require_second_approver: twoPeople,
      conversation_days: days(values.conversations),
      audit_days: days(values.audit),
    };
    await dataOf(http.PATCH("/v1/workspace", { body }));
    announce("Saved.");
  };
  return (
    <Part>
      {!own && <Note>Only an owner can change these.</Note>}
      <Form label={deletes ? "Save, and delete what is older" : "Save"} danger={deletes} save={save} locked={!own}>
        <TextInput label="Workspace name" maw={400} {...field("name")} />
        <Checkbox
          label="A question's approver must not be its author"
          description="Drafts that Askgate wrote, and nobody has changed, can be approved by anyone."
          checked={twoPeople}
          onChange={({ target }) => setTwoPeople(target.checked)}
        />
        <TextInput
          label="Keep conversations for (days)"
          description="Their callers and transcripts are then deleted for good."
          maw={400}
          type="number"
          min={1}
          placeholder="For ever"
          {...field("conversations")}
        />
        <TextInput
          label="Keep audit records for (days)"
          description="Calls and changes are then deleted for good."
          maw={400}
          type="number"
          min={1}
          placeholder="For ever"
          {...field("audit")}
        />
        {deletes && (
          <Note tone="warn">Older records are deleted within a minute of saving, and cannot be brought back.</Note>
        )}
      </Form>
    </Part>
  );
}
