import { Group, Loader, Stack, Text } from "@mantine/core";
import { Circle, CircleCheck } from "lucide-react";

const STEPS = ["Reach the server and log in", "Seal the connection string", "Read the schema and draft questions"];

/** `reached` is the number of steps that are done. */
export function Progress({ reached }: { reached: number }) {
  return (
    <Stack gap={8} role="status" aria-label="Progress">
      {STEPS.map((step, index) => (
        <Group key={step} gap={10} wrap="nowrap">
          {index < reached && <CircleCheck size={16} color="var(--good)" aria-label="Done" />}
          {index === reached && <Loader size={16} />}
          {index > reached && <Circle size={16} color="var(--mantine-color-placeholder)" aria-hidden />}
          <Text c={index > reached ? "dimmed" : undefined}>{step}</Text>
        </Group>
      ))}
    </Stack>
  );
}
