// What analyzers/render/html/*_data.cpp writes into the page. Times are nanoseconds.

declare const d3: typeof import("d3-scale") & typeof import("d3-zoom") & typeof import("d3-selection");
type Scale = import("d3-scale").ScaleLinear<number, number>;

interface Cost {
  time: string;
  percent: string;
  share: number;
}
interface Hop {
  thread: string;
  doing: string;
}

interface Code {
  lines: { place: string; text: string; share: string }[];
  stack: string[];
}

// An observation has the same form, with no cost.
interface Finding {
  title: string;
  cause: string;
  badge: string;
  summary: string;
  fix: string;
  gain: string;
  meaning: string;
  cost?: Cost;
  rhythmic?: boolean;
  open: boolean;
  chain: Hop[];
  code: Code;
  evidence: string[];
  ruledOut: string[];
}

interface Device {
  id: number;
  name: string;
  start: number;
  end: number;
  gapCount: number;
  binLength: number;
  idle: number[];
  cause: number[];
  causes: string[];
  // `numbers` has three for each piece: start less the previous start, length, and name * 2 + (1 for a kernel).
  work: { names: string[]; numbers: number[]; known: [number, number][] } | null;
}

type Stretch = [start: number, end: number, kind: string, label: string];

// Times are from the gap's start.
interface Story {
  gap: number;
  before: string;
  after: string;
  launchCall: string;
  launched: number | null;
  chain: Hop[];
  code: Code;
  parts: Stretch[];
  handoffs: [key: string, time: number][];
  threads: { key: string; name: string; role: string; activities: Stretch[] }[];
}

interface Run {
  label: string;
  source: string;
  verdict: string;
  figures: string;
  headline: string;
  warnings: string[];
  tiles: { label: string; value: string; note: string }[];
  ranks: string[];
  busy: Cost;
  rest: { title: string; cost: Cost } | null;
  findings: Finding[];
  observations: Finding[];
  missing: { what: string; command: string }[];
  machine: [string, string][];
  devices: Device[];
  gaps: [device: number, start: number, length: number, finding: number][];
  stories: Story[];
  wantedGap: number | null;
}

interface Table {
  heads: string[];
  alignment: string;
  leftOut: number;
  rows: { cells: string[]; tone: string; bar: number }[];
}
interface Candidate {
  difference: string;
  effects: string[];
  why: string;
  experiment: string;
}

interface Difference {
  summary: string;
  warnings: string[];
  parts: Table;
  findings: Table;
  gain: string;
  candidates: Candidate[];
  unexplained: string;
}

interface Workload {
  name: string;
  summary: string;
  eventful: boolean;
  figures: Table;
  differences: Difference[];
  rhythms: string[];
  runs: Run[];
}

interface Comparison {
  labels: string[];
  summary: string;
  warnings: string[];
  overview: Table;
  workloads: Workload[];
  facts: Table;
  measurements: Table;
  candidates: Candidate[];
}

// The script's own forms.

type Child = Node | string | false | null | undefined;
type Pen = CanvasRenderingContext2D;

interface Gap {
  device: number;
  start: number;
  end: number;
  length: number;
  finding?: Finding;
  tint: string;
  story?: Story;
}

// A row of the timeline. `draw` has its top at y = 0.
interface Lane {
  key?: string;
  name: string;
  note?: string;
  height: number;
  draw(pen: Pen, x: Scale): void;
  tipAt(time: number): string;
}
