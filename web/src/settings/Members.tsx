import { Group, Radio, Stack, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { type Schemas, byId, dataOf, http } from "../api/client";
import { everything } from "../api/lists";
import { useMay } from "../shell/session";
import { Act, CodeBlock, Confirm, Dialog, Form } from "../ui/controls";
import { inWords, when } from "../ui/format";
import { useFields } from "../ui/hooks";
import { Panel, Part, Rows } from "../ui/layout";
import { Loaded, Note } from "../ui/states";

type Role = Schemas["MemberRole"];
type Member = Schemas["MemberView"];
type Issued = Schemas["IssuedLink"];

const ROLES: Record<Role, string> = {
  admin: "Connects databases, approves questions and manages agents.",
  viewer: "Reads everything but your database's rows, and changes nothing.",
  owner: "An admin who also manages members, API keys and settings.",
};

export function Members() {
  const { own } = useMay();
  const [issued, setIssued] = useState<Issued>();
  const members = useQuery({
    queryKey: ["members"],
    queryFn: () => everything((query) => http.GET("/v1/members", { params: { query } })),
  });
  const actions = ({ id, email, role }: Member) => (
    <Group gap={6}>
      <Dialog opener="Change role" title={email} button={{ size: "compact-sm" }}>
        {(close) => <Assign id={id} present={role} done={close} />}
      </Dialog>
      <Act size="compact-sm" act={() => dataOf(http.POST("/v1/members/{id}/reset", byId(id))).then(setIssued)}>
        Reset password
      </Act>
      <Confirm
        small
        action="Remove"
        title={`Remove ${email}?`}
        act={() => dataOf(http.DELETE("/v1/members/{id}", byId(id)))}
      >
        Their access ends at once, and the API keys and invitations that they made stop working.
      </Confirm>
    </Group>
  );
  const invite = own && (
    <Dialog opener="Invite someone" button={{ variant: "filled" }}>
      {(close) => (
        <Invite
          done={(link) => {
            setIssued(link);
            close();
          }}
        />
      )}
    </Dialog>
  );
  return (
    <>
      <Panel title="Members" actions={invite}>
        {issued && (
          <Part>
            <Note tone="good">
              {issued.link ? `Give this link to ${issued.email}.` : `A link was mailed to ${issued.email}.`} It works
              once, until {when(issued.expires_at)}.
            </Note>
            {issued.link && <CodeBlock label="the link">{new URL(issued.link, location.origin).href}</CodeBlock>}
          </Part>
        )}
        <Loaded query={members}>
          {(items) => (
            <Rows
              label="Members"
              items={items}
              columns={{
                Email: ({ email }) => email,
                Role: ({ role }) => inWords(role),
                Joined: ({ joined_at }) => when(joined_at),
                ...(own && { Actions: actions }),
              }}
            />
          )}
        </Loaded>
      </Panel>
      {own && <Invitations />}
    </>
  );
}

function Invitations() {
  const invitations = useQuery({
    queryKey: ["invitations"],
    queryFn: () => everything((query) => http.GET("/v1/invitations", { params: { query } })),
  });
  if (invitations.data?.length === 0) return null;
  return (
    <Panel title="Invited">
      <Loaded query={invitations}>
        {(items) => (
          <Rows
            label="Invitations"
            items={items}
            columns={{
              Email: ({ email }) => email,
              Role: ({ role }) => inWords(role),
              Expires: ({ expires_at }) => when(expires_at),
              Actions: ({ id }) => (
                <Act size="compact-sm" act={() => dataOf(http.DELETE("/v1/invitations/{id}", byId(id)))}>
                  Withdraw
                </Act>
              ),
            }}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function Invite({ done }: { done: (link: Issued) => void }) {
  const { values, field } = useFields({ email: "" });
  const [role, setRole] = useState<Role>("admin");
  return (
    <Form label="Invite" save={() => dataOf(http.POST("/v1/invitations", { body: { ...values, role } })).then(done)}>
      <TextInput label="Email" type="email" required data-autofocus {...field("email")} />
      <RoleChoice role={role} onChange={setRole} />
    </Form>
  );
}

function Assign({ id, present, done }: { id: string; present: Role; done: () => void }) {
  const [role, setRole] = useState(present);
  return (
    <Form label="Save" save={() => dataOf(http.PATCH("/v1/members/{id}", { ...byId(id), body: { role } })).then(done)}>
      <RoleChoice role={role} onChange={setRole} />
      {present === "owner" && role !== "owner" && (
        <Note tone="warn">The API keys and invitations that they made stop working.</Note>
      )}
    </Form>
  );
}

function RoleChoice({ role, onChange }: { role: Role; onChange: (role: Role) => void }) {
  return (
    <Radio.Group label="Role" value={role} onChange={(role) => onChange(role as Role)}>
      <Stack gap={10} mt={6}>
        {Object.entries(ROLES).map(([value, about]) => (
          <Radio key={value} value={value} label={inWords(value)} description={about} />
        ))}
      </Stack>
    </Radio.Group>
  );
}
