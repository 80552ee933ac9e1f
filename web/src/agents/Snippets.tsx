import { Text } from "@mantine/core";
import { useState } from "react";

import { api, byId } from "../api/client";
import { CallerInputs, type Typed } from "../review/Arguments";
import { useWorkspace } from "../shell/session";
import { CodeBlock } from "../ui/controls";
import { Panel, Part } from "../ui/layout";
import { Loaded, Note } from "../ui/states";

const shellWord = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

export function Snippets({ agent, secret }: { agent: string; secret: string | null | undefined }) {
  const base = useWorkspace().data?.public_url ?? location.origin;
  const [typed, setTyped] = useState<Typed>({});
  return (
    <Panel
      title="Set-up"
      about={
        secret
          ? "These work as pasted into a shell."
          : "Put a key in ASKGATE_AGENT_KEY, and these work as pasted into a shell."
      }
    >
      <Loaded query={api.useQuery("get", "/v1/agents/{id}/reach", byId(agent))}>
        {({ questions }) => {
          const attributes = questions.flatMap(({ caller_attributes }) => caller_attributes);
          const caller = Object.fromEntries(
            attributes.flatMap((name, index) => (typed[name] || index === 0 ? [[name, typed[name] || "1"]] : [])),
          );
          const example = questions.find(
            (question) => !question.needs_arguments && question.caller_attributes.every((name) => name in caller),
          );
          const start = `TOKEN=$(curl -s ${base}/v1/conversations \\
  -H "Authorization: Bearer ${secret ?? "$ASKGATE_AGENT_KEY"}" \\
  -d ${shellWord(JSON.stringify({ caller }))} | grep -o 'askgate_conv_[0-9a-f]*')`;
          const ask = `curl -s ${example ? `-X POST ${base}/v1/ask/${example.name}` : `${base}/v1/catalogue`} -H "Authorization: Bearer $TOKEN"`;
          const mcp = `echo '{"mcpServers": {"askgate": {"type": "http", "url": "${base}/mcp", "headers": {"Authorization": "Bearer '$TOKEN'"}}}}'`;
          return (
            <>
              <Part label="1. Start a conversation, and say who is calling">
                {questions.length === 0 && <Note tone="warn">This agent has no approved questions yet.</Note>}
                {attributes.length > 0 && (
                  <div className="fields">
                    <CallerInputs attributes={attributes} typed={typed} onChange={setTyped} />
                  </div>
                )}
                <CodeBlock label="the start command">{start}</CodeBlock>
              </Part>
              <Part label="2. Ask with its token">
                <CodeBlock label="the ask command">{ask}</CodeBlock>
                <Text c="dimmed">
                  Or print the setting for any MCP client, which then has a tool for each question:
                </Text>
                <CodeBlock label="the MCP command">{mcp}</CodeBlock>
              </Part>
            </>
          );
        }}
      </Loaded>
    </Panel>
  );
}
