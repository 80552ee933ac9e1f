import { Checkbox, Group, Kbd, SegmentedControl, Stack, TextInput } from "@mantine/core";
import { Search } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Link } from "wouter";

import { messageOf } from "../api/client";
import { useMay } from "../shell/session";
import { Act, announce, announceFailure } from "../ui/controls";
import { count } from "../ui/format";
import { useAddress } from "../ui/hooks";
import { type Question, RiskChip, StatusChip, approve, dismiss, isAsDrafted } from "./question";
import { useShortcuts } from "./shortcuts";

interface Props {
  groups: Map<string, Question[]>;
  current: Question | undefined;
  show: string;
  counts: { waiting: number; approved: number };
}

export function QuestionList({ groups, current, show, counts }: Props) {
  const address = useAddress();
  const mayPick = useMay().manage && show === "waiting";
  const [ticked, setTicked] = useState<string[]>([]);
  const shown = [...groups.values()].flat();
  const picked = shown.filter(({ id }) => ticked.includes(id));
  const toggle = (id: string): void =>
    setTicked(ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id]);
  useShortcuts({ x: () => current && toggle(current.id) });

  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    list.current?.querySelector("[data-current]")?.scrollIntoView({ block: "nearest" });
  }, [current?.id]);

  return (
    <section className="card split-list" aria-label="Questions">
      <Stack gap="xs" p="sm">
        <SegmentedControl
          aria-label="Show"
          value={show}
          onChange={(show) => address.set({ show, question: undefined })}
          data={[
            { value: "waiting", label: `To review ${counts.waiting}` },
            { value: "approved", label: `Approved ${counts.approved}` },
          ]}
        />
        <TextInput
          type="search"
          aria-label="Find a question"
          placeholder="Find a question"
          leftSection={<Search size={14} />}
          value={address.get("find") ?? ""}
          onChange={({ target }) => address.set({ find: target.value })}
        />
        {mayPick && shown.length > 0 && (
          <Group gap={6} pl={4} mih={26} wrap="nowrap">
            <Checkbox
              flex={1}
              size="xs"
              label={picked.length > 0 ? `${picked.length} selected` : "Select all"}
              checked={picked.length === shown.length}
              onChange={({ target }) => setTicked(target.checked ? shown.map(({ id }) => id) : [])}
            />
            {picked.length > 0 && <Bulk picked={picked} />}
          </Group>
        )}
      </Stack>
      <div className="split-scroll" ref={list}>
        {[...groups].map(([group, questions]) => (
          <div key={group} role="group" aria-label={group}>
            <div className="eyebrow" style={{ padding: "8px 10px 2px" }}>
              {group}
            </div>
            {questions.map((question) => (
              <div key={question.id} className="pick" data-current={question === current || undefined}>
                {mayPick && (
                  <input
                    type="checkbox"
                    aria-label={`Select ${question.name}`}
                    checked={ticked.includes(question.id)}
                    onChange={() => toggle(question.id)}
                  />
                )}
                <Link href={`/review${address.search({ show, question: question.id })}`}>
                  <span className="clip">{question.title}</span>
                  <span className="clip quiet">{question.name}</span>
                </Link>
                {show === "waiting" && question.status !== "draft" ? (
                  <StatusChip question={question} />
                ) : (
                  <RiskChip risks={question.risks} />
                )}
              </div>
            ))}
          </div>
        ))}
      </div>
      {mayPick && (
        <Group className="wide-only quiet" gap={5} px="sm" py={8} style={{ borderTop: "1px solid var(--line)" }}>
          <Kbd size="xs">j</Kbd>
          <Kbd size="xs">k</Kbd> move <Kbd size="xs">x</Kbd> select <Kbd size="xs">a</Kbd> approve{" "}
          <Kbd size="xs">d</Kbd> dismiss
        </Group>
      )}
    </section>
  );
}

function Bulk({ picked }: { picked: Question[] }) {
  const safe = picked.filter(({ risks }) => risks.length === 0);
  const drafts = picked.filter(isAsDrafted);
  const approveAll = async () => {
    const refused: string[] = [];
    for (const question of safe)
      await approve(question).catch((error: unknown) => refused.push(`${question.name}: ${messageOf(error)}`));
    if (refused.length > 0)
      announceFailure({
        detail: `${count(refused.length, "question")} could not be approved. ${refused.slice(0, 3).join(" ")}`,
      });
    const risky = picked.length - safe.length;
    announce(
      `Approved ${count(safe.length - refused.length, "question")}.${risky ? ` ${count(risky, "question")} with risks must be approved one at a time.` : ""}`,
    );
  };
  const dismissAll = async () => {
    for (const question of drafts) await dismiss(question);
    announce(`Dismissed ${count(drafts.length, "draft")}.`);
  };
  return (
    <>
      <Act size="compact-xs" disabled={drafts.length === 0} act={dismissAll}>
        Dismiss {drafts.length}
      </Act>
      <Act size="compact-xs" variant="filled" disabled={safe.length === 0} act={approveAll}>
        Approve {safe.length}
      </Act>
    </>
  );
}
