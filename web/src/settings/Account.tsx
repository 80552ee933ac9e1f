import { Password } from "../account/Gate";
import { api, byId, dataOf, http } from "../api/client";
import { Act, Form, announce } from "../ui/controls";
import { when } from "../ui/format";
import { useFields } from "../ui/hooks";
import { Panel, Part, Rows } from "../ui/layout";
import { Chip, Loaded } from "../ui/states";

const BLANK = { current_password: "", new_password: "" };

/** Later names win, since every browser also claims to be the ones before it. */
function deviceOf(userAgent: string): string {
  const last = (names: string[]) => names.findLast((name) => userAgent.includes(name));
  const browser = last(["Safari", "Chrome", "Edg", "Firefox"])?.replace("Edg", "Edge") ?? "Unknown browser";
  return [browser, last(["Linux", "Android", "Windows", "Mac", "iPhone", "iPad"])].filter(Boolean).join(" on ");
}

export function Account() {
  const { values, field, setValues } = useFields(BLANK);
  const change = async () => {
    await dataOf(http.POST("/v1/session/password", { body: values }));
    setValues(BLANK);
    announce("Your password is changed, and your other sessions have ended.");
  };
  return (
    <div className="columns">
      <Panel title="Password">
        <Part>
          <Form label="Change the password" save={change}>
            <Password label="Present password" {...field("current_password")} />
            <Password label="New password" fresh {...field("new_password")} />
          </Form>
        </Part>
      </Panel>
      <Panel title="Where you are signed in">
        <Loaded query={api.useQuery("get", "/v1/sessions")}>
          {({ items }) => (
            <Rows
              label="Sessions"
              items={items}
              columns={{
                Device: ({ user_agent }) => deviceOf(user_agent),
                Since: ({ created_at }) => when(created_at),
                Actions: ({ id, current }) =>
                  current ? (
                    <Chip tone="good">This one</Chip>
                  ) : (
                    <Act size="compact-sm" act={() => dataOf(http.DELETE("/v1/sessions/{id}", byId(id)))}>
                      End
                    </Act>
                  ),
              }}
            />
          )}
        </Loaded>
      </Panel>
    </div>
  );
}
