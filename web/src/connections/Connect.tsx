import { Checkbox, NativeSelect, SegmentedControl, Stack, Text, TextInput, Textarea } from "@mantine/core";
import { useState } from "react";
import { useLocation } from "wouter";

import { dataOf, http } from "../api/client";
import { useWorkspace } from "../shell/session";
import { CodeBlock, Form } from "../ui/controls";
import { useFields } from "../ui/hooks";
import { Panel, Part, Screen } from "../ui/layout";
import { Note } from "../ui/states";
import { Progress } from "./Progress";
import { CERTIFICATE, DESCRIPTION, STRING, timeZones } from "./fields";

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

const roleSql = (database: string): string => `CREATE ROLE askgate LOGIN PASSWORD 'choose-a-password';
ALTER ROLE askgate SET default_transaction_read_only = on;
GRANT CONNECT ON DATABASE ${database ? quoted(database) : "your_database"} TO askgate;
GRANT USAGE ON SCHEMA public TO askgate;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO askgate;`;

export default function Connect() {
  const [, go] = useLocation();
  const [way, setWay] = useState("paste");
  const [plainText, setPlainText] = useState(false);
  const [dialling, setDialling] = useState(false);
  const about = useFields({ name: "", connection_string: "", description: "", ca_certificate: "", time_zone: "UTC" });
  const parts = useFields({ host: "", port: "5432", database: "", user: "askgate", password: "" });
  const addresses = useWorkspace().data?.outbound_addresses ?? [];

  const assembled = (): string => {
    const { host, port, database, user, password } = parts.values;
    const settings = {
      host: host.trim(),
      port,
      dbname: database.trim(),
      user: user.trim(),
      password,
      sslmode: plainText ? "disable" : "verify-full",
    };
    return Object.entries(settings)
      .map(([name, value]) => `${name}='${value.replace(/['\\]/g, "\\$&")}'`)
      .join(" ");
  };
  const connect = async () => {
    setDialling(true);
    const body = way === "paste" ? about.values : { ...about.values, connection_string: assembled() };
    const connection = await dataOf(http.POST("/v1/connections", { body })).finally(() => setDialling(false));
    go(`/connections/${connection.id}?new=1`);
  };

  return (
    <Screen
      title="Connect a database"
      about="The connection string is sealed on arrival. Nobody can read it back, and agents never get it."
    >
      <div className="columns">
        <Panel>
          <Part>
            <Form label="Connect" save={connect}>
              <TextInput label="Name" placeholder="Shop" required autoFocus {...about.field("name")} />
              <SegmentedControl
                aria-label="How to connect"
                value={way}
                onChange={setWay}
                data={[
                  { value: "paste", label: "Paste a string" },
                  { value: "fields", label: "Fill in fields" },
                ]}
              />
              {way === "paste" ? (
                <TextInput {...STRING} {...about.field("connection_string")} />
              ) : (
                <>
                  <div className="fields">
                    <TextInput label="Host" required {...parts.field("host")} />
                    <TextInput label="Port" inputMode="numeric" {...parts.field("port")} />
                    <TextInput label="Database" required {...parts.field("database")} />
                    <TextInput label="User" required autoComplete="off" {...parts.field("user")} />
                    <TextInput
                      label="Password"
                      type="password"
                      autoComplete="new-password"
                      {...parts.field("password")}
                    />
                  </div>
                  <Checkbox
                    label="This server has no TLS"
                    description="Works only on a network that the operator has allowed."
                    checked={plainText}
                    onChange={({ target }) => setPlainText(target.checked)}
                  />
                </>
              )}
              <Textarea {...DESCRIPTION} {...about.field("description")} />
              <NativeSelect
                label="Time zone"
                description="Decides what “today” means."
                data={timeZones("UTC")}
                {...about.field("time_zone")}
              />
              <Textarea {...CERTIFICATE} {...about.field("ca_certificate")} />
              {dialling && <Progress reached={0} />}
            </Form>
          </Part>
        </Panel>
        <Stack gap="md">
          <Panel
            title="Give Askgate a login that can only read"
            about="Run this as the database's owner. Once you have approved questions, Askgate narrows it to just what they read."
          >
            <Part>
              <CodeBlock label="the role SQL">{roleSql(parts.values.database.trim())}</CodeBlock>
            </Part>
          </Panel>
          <Panel title="Let Askgate through your firewall">
            <Part>
              {addresses.length > 0 ? (
                <>
                  <Text c="dimmed">Askgate connects from these addresses.</Text>
                  <CodeBlock label="the outbound addresses">{addresses.join("\n")}</CodeBlock>
                </>
              ) : (
                <Note>
                  The operator has not listed the addresses that Askgate connects from. Ask them if your database keeps
                  an allow-list.
                </Note>
              )}
            </Part>
          </Panel>
        </Stack>
      </div>
    </Screen>
  );
}
