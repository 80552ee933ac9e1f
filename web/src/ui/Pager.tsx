import { Button, Group } from "@mantine/core";

import { useAddress } from "./hooks";

export const PAGE_SIZE = 50;

/** Pages a list that runs from newest to oldest, with the cursor in the address. */
export function Pager({ next }: { next: string | null }) {
  const address = useAddress();
  if (!next && !address.get("cursor")) return null;
  return (
    <Group className="card-part" justify="flex-end" gap="xs">
      <Button
        variant="default"
        disabled={!address.get("cursor")}
        onClick={() => address.set({ cursor: undefined }, false)}
      >
        Newest
      </Button>
      <Button variant="default" disabled={!next} onClick={() => address.set({ cursor: next ?? undefined }, false)}>
        Older
      </Button>
    </Group>
  );
}
