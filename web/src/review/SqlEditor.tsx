import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { PostgreSQL, SQLite, sql } from "@codemirror/lang-sql";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef } from "react";

import type { Schemas } from "../api/client";
import { styleNonce } from "../ui/theme";

const look = EditorView.theme({
  "&.cm-focused": { outline: "none" },
  ".cm-content": { minHeight: "150px", padding: "10px 6px", caretColor: "currentColor" },
  ".cm-scroller": { fontFamily: "var(--mantine-font-family-monospace)", fontSize: "0.82rem" },
  ".cm-placeholder": { color: "var(--mantine-color-placeholder)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
    background: "var(--accent-wash)",
    color: "var(--accent)",
  },
  ".cm-tooltip": { background: "var(--mantine-color-body)", border: "1px solid var(--line)" },
});

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--accent)" },
  { tag: [tags.string, tags.number], color: "var(--good)" },
  { tag: tags.comment, color: "var(--mantine-color-dimmed)" },
]);

export function SqlEditor({
  engine,
  schema,
  onChange,
}: {
  engine: Schemas["Engine"];
  schema: Schemas["Schema"];
  onChange: (text: string) => void;
}) {
  const holder = useRef<HTMLDivElement>(null);
  const text = useRef("");
  const report = useEffectEvent(onChange);
  useEffect(() => {
    const namespaces: Record<string, Record<string, string[]>> = {};
    for (const { namespace, name, fields } of schema.tables)
      (namespaces[namespace] ??= {})[name] = fields.map((field) => field.name);
    const view = new EditorView({
      parent: holder.current ?? undefined,
      doc: text.current,
      extensions: [
        sql({
          dialect: engine === "sqlite" ? SQLite : PostgreSQL,
          schema: namespaces,
          defaultSchema: schema.search_path[0],
          upperCaseKeywords: true,
        }),
        autocompletion({ icons: false }),
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        placeholder("SELECT status FROM orders WHERE id = :order_id AND customer_id = :customer_id"),
        syntaxHighlighting(colours),
        look,
        EditorView.lineWrapping,
        EditorView.cspNonce.of(styleNonce),
        EditorView.contentAttributes.of({ "aria-label": "Query" }),
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && report((text.current = state.doc.toString())),
        ),
      ],
    });
    return () => view.destroy();
  }, [engine, schema]);
  return <div className="editor" ref={holder} />;
}
