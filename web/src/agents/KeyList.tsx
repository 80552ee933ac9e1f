import type { Schemas } from "../api/client";
import { CodeBlock, Confirm } from "../ui/controls";
import { when } from "../ui/format";
import { Part, Rows } from "../ui/layout";
import { Chip, Note } from "../ui/states";

export type Key = Schemas["KeyView"];

export const isLive = ({ revoked_at, expires_at }: Key): boolean =>
  !revoked_at && !(expires_at && new Date(expires_at) < new Date());

export function FreshKey({ secret }: { secret: string | null | undefined }) {
  if (!secret) return null;
  return (
    <Part>
      <Note tone="good">Copy this key now. It will not be shown again.</Note>
      <CodeBlock label="the new key">{secret}</CodeBlock>
    </Part>
  );
}

export function KeyList({
  keys,
  revoke,
  consequence,
}: {
  keys: Key[];
  revoke?: (key: Key) => Promise<unknown>;
  consequence: string;
}) {
  return (
    <Rows
      label="Keys"
      items={keys}
      columns={{
        Name: (key) => (
          <>
            {key.name ?? "Unnamed"} {key.kind === "pipeline" && <Chip>Pipeline</Chip>}
          </>
        ),
        Status: (key) =>
          isLive(key) ? <Chip tone="good">Active</Chip> : <Chip>{key.revoked_at ? "Revoked" : "Expired"}</Chip>,
        Made: (key) => when(key.created_at),
        Expires: (key) => when(key.expires_at),
        ...(revoke && {
          Actions: (key: Key) =>
            isLive(key) && (
              <Confirm small action="Revoke" title={`Revoke ${key.name ?? "this key"}?`} act={() => revoke(key)}>
                {consequence}
              </Confirm>
            ),
        }),
      }}
    />
  );
}
