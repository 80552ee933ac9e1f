import { Group, Stack, Table, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";

interface Headed {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

function Heading({ title, about, actions, order }: Headed & { order: 1 | 2 }) {
  return (
    <Group justify="space-between" align={about ? "flex-start" : "center"} gap="sm">
      <Stack gap={2} flex="1 1 260px" miw={0}>
        <Title order={order} style={{ overflowWrap: "anywhere" }}>
          {title}
        </Title>
        {about && (
          <Text c="dimmed" component="div">
            {about}
          </Text>
        )}
      </Stack>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}

export function Screen({ children, ...heading }: Headed) {
  useDocumentTitle(`${heading.title} · Askgate`);
  return (
    <Stack gap="md">
      <Heading {...heading} order={1} />
      {children}
    </Stack>
  );
}

/** A card. Its children are `Part`s and `Rows`. */
export function Panel({ title, children, ...rest }: Partial<Headed>) {
  return (
    <section className="card" aria-label={title}>
      {title && (
        <div className="card-part">
          <Heading title={title} {...rest} order={2} />
        </div>
      )}
      {children}
    </section>
  );
}

export function Part({ label, children }: { label?: string; children: ReactNode }) {
  return (
    <Stack className="card-part" gap="sm">
      {label && <Title order={3}>{label}</Title>}
      {children}
    </Stack>
  );
}

interface RowsProps<T> {
  label: string;
  items: T[];
  /** Cells by heading. */
  columns: Record<string, (item: T) => ReactNode>;
}

export function Rows<T>({ label, items, columns }: RowsProps<T>) {
  const entries = Object.entries(columns);
  return (
    <div className="scroll" role="group" aria-label={label} tabIndex={0}>
      <Table>
        <Table.Thead>
          <Table.Tr>
            {entries.map(([heading]) => (
              <Table.Th key={heading}>{heading}</Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {items.map((item, index) => (
            <Table.Tr key={(item as { id?: string }).id?.toString().concat(`/${index}`) ?? index}>
              {entries.map(([heading, cell]) => (
                <Table.Td key={heading} data-heading={heading}>
                  <div>{cell(item)}</div>
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}

export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts).map(([term, value]) => (
        <div key={term}>
          <dt>{term}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Lines({ lines }: { lines: string[] }) {
  return (
    <ul className="lines">
      {lines.map((line, index) => (
        <li key={index}>{line}</li>
      ))}
    </ul>
  );
}

/** Links by label. */
export function Tabs({ links }: { links: Record<string, string> }) {
  const [path] = useLocation();
  return (
    <nav className="tabs" aria-label="Sections">
      {Object.entries(links).map(([label, href]) => (
        <Link key={href} href={href} aria-current={path === href ? "page" : undefined}>
          {label}
        </Link>
      ))}
    </nav>
  );
}
