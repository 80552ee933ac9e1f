import { ScrollText } from "lucide-react";

import { api } from "../api/client";
import { PAGE_SIZE, Pager } from "../ui/Pager";
import { exactlyWhen, inWords, plainValue } from "../ui/format";
import { useAddress } from "../ui/hooks";
import { Panel, Part, Rows } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { Filter } from "./parts";

const ACTIONS = [
  "question.approved",
  "question.unapproved",
  "question.edited",
  "question.suspended",
  "question.previewed",
  "connection.edited",
  "agent.edited",
  "key.created",
  "key.revoked",
  "member.invited",
  "member.removed",
  "workspace.edited",
];
const WORTH_SHOWING = ["revision", "accepted_risks", "fields", "role", "reason"];

function Details({ details }: { details: Record<string, unknown> }) {
  const shown = WORTH_SHOWING.map((name) => [
    inWords(name),
    [details[name] ?? []].flat().map(plainValue).join(", "),
  ]).filter(([, value]) => value);
  return (
    <>
      {plainValue(details.name ?? details.email ?? "")}
      <div className="quiet">{shown.map(([name, value]) => `${name}: ${value}`).join(" · ")}</div>
    </>
  );
}

export function Changes() {
  const address = useAddress();
  const query = { action: address.get("action"), cursor: address.get("cursor"), limit: PAGE_SIZE };
  return (
    <Panel>
      <Part>
        <div className="fields">
          <Filter
            name="action"
            label="Change"
            any="All changes"
            options={ACTIONS.map((value) => ({ value, label: inWords(value) }))}
          />
        </div>
      </Part>
      <Loaded query={api.useQuery("get", "/v1/audit/changes", { params: { query } })}>
        {({ items, next_cursor }) => (
          <>
            {items.length === 0 ? (
              <Empty icon={ScrollText} title="No changes">
                Who changed or approved what appears here.
              </Empty>
            ) : (
              <Rows
                label="Changes"
                items={items}
                columns={{
                  When: ({ at }) => <span style={{ whiteSpace: "nowrap" }}>{exactlyWhen(at)}</span>,
                  Who: ({ actor }) => actor,
                  Change: ({ action }) => inWords(action),
                  What: ({ details }) => <Details details={details as Record<string, unknown>} />,
                }}
              />
            )}
            <Pager next={next_cursor} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
