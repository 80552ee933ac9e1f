import { useWindowEvent } from "@mantine/hooks";

const TYPING = "textarea, select, [contenteditable], input:not([type=checkbox], [type=radio])";

/** Single keys, which do nothing while someone is typing or a dialog is open. */
export function useShortcuts(actions: Record<string, () => unknown>, { repeat = false } = {}): void {
  useWindowEvent("keydown", (event) => {
    const busy = document.activeElement?.matches(TYPING) || document.querySelector("[role=dialog]");
    if (!busy && !event.ctrlKey && !event.metaKey && !event.altKey && (repeat || !event.repeat)) actions[event.key]?.();
  });
}
