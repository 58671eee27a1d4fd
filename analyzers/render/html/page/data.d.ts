// What analyzers/render/html/*_data.cpp writes into the page. Times are nanoseconds.

declare const d3: typeof import("d3-scale") &
  typeof import("d3-zoom") &
  typeof import("d3-selection") & { tickStep(start: number, end: number, count: number): number };
type Scale = import("d3-scale").ScaleLinear<number, number>;

interface Cost {
  ns: number;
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
  stack: [text: string, isOwn: boolean][];
}

interface Card {
  title: string;
  cause: string;
  badge: string;
  summary: string;
  fix: string;
  gain: string;
  open: boolean;
  code: Code;
  evidence: string[];
}

interface Observation extends Card {
  leads: boolean;
  time: string;
}

interface Hang {
  gpu: string;
  stops: (Hop & { where: string; code: Code })[];
  cycleStart: number | null;
}

interface Finding extends Card {
  index: number; // among the report's findings
  number: number; // in the text report; 0 if that does not list it
  cost: Cost;
  meaning: string;
  normal: boolean;
  warmUp: boolean;
  makesLate: boolean;
  rhythmic: boolean;
  longGaps: number;
  worst: {
    device: number;
    start: number;
    end: number;
    gapCount: number;
    gapStart: number;
    gapEnd: number;
    ns: number;
    time: string;
  } | null;
  hang: Hang | null;
  chain: Hop[];
  stacks: { frames: { label: string; source: string }[]; callee: string; share: number }[];
  ruledOut: string[];
  tint: string; // the script sets it
}

// The warm-up, or the rest of the run.
interface Period {
  time: string;
  busy: Cost;
  waiting: Cost;
  idle: Cost;
  smaller: Cost;
  smallerCount: number;
}

interface PlaceList {
  heading: string;
  count: number;
  places: { who: string; doing: string; code: Code }[];
}

// Shares are thousandths of a bin, or -1 outside the span.
interface Bins {
  start: number;
  length: number;
  shares: number[];
}

interface RankRow {
  label: string;
  figures: string;
  isLate: boolean;
  hangsFrom: number | null; // in a collective that the late rank has not entered, or as that rank
  device: number | null; // null for the mean of many
  start: number;
  end: number;
  idle: Bins;
  waiting: Bins;
  late: Bins;
}

interface Ranks {
  noun: string;
  start: number;
  end: number;
  rows: RankRow[];
}

interface Device {
  id: number;
  label: string;
  name: string;
  start: number;
  end: number;
  gapCount: number;
  idle: Bins;
  cause: number[];
  causes: string[];
  phases: { warmUpEnd: number | null; list: { name: string; partial: boolean; stretches: [number, number][] }[] };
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
  warmUpText: string;
  ending: string;
  steady: Period;
  warmUp: Period | null;
  remarks: string[];
  findings: Finding[];
  observations: Observation[];
  places: PlaceList[];
  ranks: Ranks | null;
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
  key: number;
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
  gain: { tone: string; lead: string; text: string } | null;
  candidates: Candidate[];
  unexplained: string;
}

interface Workload {
  name: string;
  unit: string;
  summary: string;
  eventful: boolean;
  figures: Table;
  differences: Difference[];
  rhythms: string[];
  runs: Run[];
}

interface Comparison {
  runs: { name: string; label: string }[];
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

// A gap, as one of those that the buttons step through.
interface Choice {
  gap: Gap;
  finding?: Finding;
  walk: Gap[];
  walkText: string;
}

interface Piece {
  start: number;
  end: number;
}

interface Look {
  height: number;
  fill: string;
  label?: string;
  figure?: string;
  ink?: string;
}

// A row of a chart, below its name. `draw` has its top at y = 0.
interface Lane {
  key?: string;
  name: string;
  note?: string;
  ink?: string;
  height: number;
  draw(pen: Pen, x: Scale): void;
  tipAt(time: number, slack: number): string;
  gapAt?(time: number, slack: number): Gap | undefined;
}

// A box of the flame graph.
interface Flame {
  kind: string;
  label: string;
  source: string;
  ns: number;
  parent?: Flame;
  children: Map<string, Flame>;
  tints: Map<string, number>;
}
