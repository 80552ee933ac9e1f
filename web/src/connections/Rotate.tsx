import { Radio, Stack, TextInput, Textarea } from "@mantine/core";
import { useState } from "react";

import { byId, codeOf, dataOf, http, messageOf } from "../api/client";
import { Form, announce } from "../ui/controls";
import { useFields } from "../ui/hooks";
import { CERTIFICATE, STRING } from "./fields";

export function Rotate({ id, done }: { id: string; done: () => void }) {
  const { values, field } = useFields({ connection_string: "", ca_certificate: "" });
  const [approvals, setApprovals] = useState<string>();
  const save = async () => {
    const body = {
      connection_string: values.connection_string,
      ca_certificate: values.ca_certificate || undefined,
      keep_approvals: approvals ? approvals === "keep" : undefined,
    };
    await dataOf(http.PATCH("/v1/connections/{id}", { ...byId(id), body })).catch((error: unknown) => {
      if (codeOf(error) !== "confirmation_required") throw error;
      setApprovals("");
      throw { detail: `${messageOf(error).split("Send it again")[0]} Choose what becomes of the approvals.` };
    });
    announce("The new connection string is in use.");
    done();
  };
  return (
    <Form label="Test and replace" save={save}>
      <TextInput
        {...STRING}
        description="A new password keeps every approval. The old string stays in use until the new one works."
        data-autofocus
        {...field("connection_string")}
      />
      <Textarea {...CERTIFICATE} description="Leave it empty to keep the present one." {...field("ca_certificate")} />
      {approvals !== undefined && (
        <Radio.Group label="Approved questions" value={approvals} onChange={setApprovals}>
          <Stack gap={6} mt={6}>
            <Radio value="keep" label="Keep those that work there, and suspend the rest" />
            <Radio value="withdraw" label="Withdraw every approval" />
          </Stack>
        </Radio.Group>
      )}
    </Form>
  );
}
