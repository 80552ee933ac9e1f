import { Group, Text } from "@mantine/core";
import { useState } from "react";

import { Panel, Part } from "../ui/layout";

interface Props {
  title: string;
  /** The figure for the whole range. */
  total: string;
  points: { label: string; value: number }[];
  unit: string;
  colour: string;
}

export function Plot({ title, total, points, unit, colour }: Props) {
  const [pointed, setPointed] = useState<number>();
  const highest = Math.max(...points.map(({ value }) => value));
  const shown = pointed === undefined ? undefined : points[pointed];
  const reading = shown
    ? `${shown.label}: ${shown.value.toLocaleString()}${unit}`
    : `Peak ${highest.toLocaleString()}${unit}`;
  return (
    <Panel>
      <Part>
        <div>
          <h2 className="eyebrow" style={{ margin: 0 }}>
            {title}
          </h2>
          <Group justify="space-between" align="baseline" gap={4}>
            <Text fz={24} fw={600}>
              {total}
            </Text>
            <span className="quiet">{highest > 0 && reading}</span>
          </Group>
        </div>
        <svg
          className="plot"
          viewBox={`0 0 ${points.length} 100`}
          preserveAspectRatio="none"
          role="img"
          aria-label={`${title} over time. ${reading}`}
          onPointerLeave={() => setPointed(undefined)}
        >
          {points.map(({ value }, index) => {
            const height = Math.max((value / (highest || 1)) * 100, 1.5);
            return (
              <g key={index} onPointerEnter={() => setPointed(index)}>
                <rect x={index} width={1} height={100} fill={index === pointed ? "var(--hover)" : "transparent"} />
                <rect
                  x={index + 0.15}
                  y={100 - height}
                  width={0.7}
                  height={height}
                  fill={value > 0 ? colour : "var(--line)"}
                />
              </g>
            );
          })}
        </svg>
        <Group justify="space-between" className="quiet" mt={-6}>
          <span>{points[0]?.label}</span>
          <span>{points.at(-1)?.label}</span>
        </Group>
      </Part>
    </Panel>
  );
}
