import { ActionIcon, Anchor, Button, type ButtonProps, Group, Modal, Text } from "@mantine/core";
import { useClipboard, useDisclosure } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { Check, Copy } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";

import { messageOf } from "../api/client";
import { Failure } from "./states";

const closeButtonProps = { "aria-label": "Close" };

export function announce(message: string): void {
  notifications.show({ message, closeButtonProps });
}

export function announceFailure(error: unknown): void {
  notifications.show({ message: messageOf(error), color: "red", autoClose: 10_000, closeButtonProps });
}

export function To({ href, children }: { href: string; children: ReactNode }) {
  return (
    <Anchor component={Link} href={href} fw={500} inherit={false}>
      {children}
    </Anchor>
  );
}

export function ButtonTo({ href, ...rest }: ButtonProps & { href: string }) {
  return <Button component={Link} href={href} {...rest} />;
}

export function CodeBlock({ label, children }: { label: string; children: string }) {
  const { copied, copy } = useClipboard();
  return (
    <div className="code">
      <pre className="mono" role="group" aria-label={label} tabIndex={0}>
        {children}
      </pre>
      <ActionIcon variant="default" aria-label={`Copy ${label}`} onClick={() => copy(children)}>
        {copied ? <Check size={14} /> : <Copy size={14} />}
      </ActionIcon>
    </div>
  );
}

interface FormProps {
  /** What was typed stays in place when this fails. */
  save: () => Promise<unknown>;
  label: string;
  danger?: boolean;
  wide?: boolean;
  readsOnly?: boolean;
  /** Without a button, for someone who may only look. */
  locked?: boolean;
  beside?: ReactNode;
  children?: ReactNode;
}

export function Form({ save, label, danger, wide, readsOnly, locked, beside, children }: FormProps) {
  const saving = useMutation({ mutationFn: save, meta: { readsOnly } });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        saving.mutate();
      }}
    >
      <fieldset className="form" disabled={locked}>
        {children}
        <Failure error={saving.error} />
        {!locked && (
          <Group gap="xs">
            <Button type="submit" color={danger ? "red" : undefined} fullWidth={wide} loading={saving.isPending}>
              {label}
            </Button>
            {beside}
          </Group>
        )}
      </fieldset>
    </form>
  );
}

interface DialogProps {
  /** The label of the button that opens it. */
  opener: string;
  title?: string;
  button?: ButtonProps;
  size?: string;
  children: (close: () => void) => ReactNode;
}

export function Dialog({ opener, title = opener, button, size, children }: DialogProps) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button variant="default" {...button} onClick={open}>
        {opener}
      </Button>
      <Modal
        opened={opened}
        onClose={close}
        closeOnClickOutside={false}
        title={
          <Text fw={600} component="span">
            {title}
          </Text>
        }
        size={size}
      >
        {children(close)}
      </Modal>
    </>
  );
}

/** Asks before something that cannot be undone. */
export function Confirm({
  action,
  title,
  act,
  small,
  children,
}: {
  action: string;
  title: string;
  act: () => Promise<unknown>;
  small?: boolean;
  children: ReactNode;
}) {
  return (
    <Dialog opener={action} title={title} button={{ size: small ? "compact-sm" : undefined }}>
      {(close) => (
        <Form
          label={action}
          danger
          save={() => act().then(close)}
          beside={
            <Button variant="default" onClick={close}>
              Cancel
            </Button>
          }
        >
          <Text>{children}</Text>
        </Form>
      )}
    </Dialog>
  );
}

/** A button that acts at once, and says so if that fails. */
export function Act({ act, readsOnly, ...button }: ButtonProps & { act: () => Promise<unknown>; readsOnly?: boolean }) {
  const acting = useMutation({ mutationFn: act, onError: announceFailure, meta: { readsOnly } });
  return <Button variant="default" {...button} loading={acting.isPending} onClick={() => acting.mutate()} />;
}
