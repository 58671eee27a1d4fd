/* exported LEFT_OUT_TIP, gapsIn, Pieces, drawKnown, shareOver, workOf, workLanes, threadLane */

const LEFT_OUT_TIP =
  "To stay small, the page leaves this part out.\nTo see it, run gapscope analyze with --from and --to.";

/** Of gaps in order of time. @param {Gap[]} gaps @param {number} start @param {number} end */
function gapsIn(gaps, start, end) {
  return gaps.slice(
    firstWhere(gaps.length, (i) => gaps[i].end >= start),
    firstWhere(gaps.length, (i) => gaps[i].start > end),
  );
}

/** The mean share from one time to another, from 0 to 1. @param {Bins} bins @param {number} from @param {number} to */
function shareOver({ start, length, shares }, from, to) {
  const first = Math.floor((from - start) / length);
  const end = Math.max(first + 1, Math.floor((to - start) / length));
  let sum = 0;
  for (let bin = Math.max(0, first); bin < Math.min(end, shares.length); bin++) sum += Math.max(0, shares[bin]);
  return sum / (end - first) / 1000 || 0;
}

/**
 * Stretches of time in order of their starts, which may be far more than there are pixels.
 * @template {Piece} T
 */
class Pieces {
  /** @param {T[]} list */
  constructor(list) {
    let latest = -Infinity;
    this.list = list;
    this.reach = list.map((piece) => (latest = Math.max(latest, piece.end)));
  }

  /** @param {number} time */
  firstAt(time) {
    return firstWhere(this.list.length, (i) => this.reach[i] >= time);
  }

  /** @param {number} time */
  at(time) {
    const piece = this.list.at(this.firstAt(time));
    return piece && piece.start <= time ? piece : undefined;
  }

  /**
   * What is narrower than two pixels only tints its pixels, so the cost of a frame stays flat.
   * @param {Pen} pen @param {Scale} x @param {(piece: T) => Look} lookOf
   */
  draw(pen, x, lookOf) {
    const [start, end] = x.domain();
    const width = x.range()[1];
    const scale = width / (end - start);
    const cover = new Float32Array(Math.ceil(width) + 1);
    /** @type {T[]} */
    const covering = [];
    for (let i = this.firstAt(start); i < this.list.length && this.list[i].start < end; i++) {
      const piece = this.list[i];
      const from = (piece.start - start) * scale;
      const to = (piece.end - start) * scale;
      if (to - from >= 2) fillStretch(pen, x, piece.start, piece.end, lookOf(piece));
      else
        for (let at = Math.max(0, Math.floor(from)); at < to; at++) {
          cover[at] += Math.min(to, at + 1) - Math.max(from, at);
          covering[at] = piece;
        }
    }
    const alpha = pen.globalAlpha;
    covering.forEach((piece, at) => {
      const { fill, height } = lookOf(piece);
      pen.fillStyle = colour(fill);
      pen.globalAlpha = alpha * Math.min(1, 0.2 + cover[at]);
      pen.fillRect(at, 0, 1, height);
    });
    pen.globalAlpha = alpha;
  }
}

/** Hatches a lane, except where the page holds all of it. @param {Pen} pen @param {Scale} x @param {Pieces<Piece>} known @param {number} height */
function drawKnown(pen, x, known, height) {
  hatch(pen, x, height);
  known.draw(pen, x, () => ({ height, fill: "well" }));
}

/** The kernels and copies that the page holds, and where it holds them all. @param {Device} device */
function workOf({ work }) {
  /** @type {(Piece & {name: string, isKernel: boolean})[]} */
  const pieces = [];
  for (let i = 0, start = 0; work && i < work.numbers.length; i += 3) {
    start += work.numbers[i];
    const name = work.numbers[i + 2];
    pieces.push({ start, end: start + work.numbers[i + 1], name: work.names[name >> 1], isKernel: (name & 1) === 1 });
  }
  return { pieces, known: new Pieces((work?.known ?? []).map(([start, end]) => ({ start, end }))) };
}

/** @param {ReturnType<typeof workOf>} work @returns {Lane[]} */
function workLanes({ pieces, known }) {
  const height = 16;
  return [true, false].flatMap((isKernel) => {
    const own = new Pieces(pieces.filter((piece) => piece.isKernel === isKernel));
    /** @type {Lane} */
    const lane = {
      name: isKernel ? "Kernels" : "Copies",
      height,
      draw(pen, x) {
        drawKnown(pen, x, known, height);
        own.draw(pen, x, ({ name }) => ({ height, fill: isKernel ? "kernel" : "copy", label: name }));
      },
      tipAt(time) {
        const piece = own.at(time);
        return piece ? `${piece.name}\n${durationText(piece.end - piece.start)}` : known.at(time) ? "" : LEFT_OUT_TIP;
      },
    };
    return own.list.length > 0 ? [lane] : [];
  });
}

/** @param {Stretch} activity */
function activityText([, , state, label]) {
  const words = new Map([
    ["running", "on the CPU"],
    ["off_cpu", "off the CPU"],
    ["untraced", "in no traced call"],
  ]).get(state);
  return words && label ? `${label} (${words})` : (words ?? label);
}

const ROLES = new Map([
  ["launcher", "is the first that the GPU waits for"],
  ["link", "in turn waits for another thread"],
  ["culprit", "causes the wait"],
  ["producer", "works in the process that the GPU waits for"],
  ["bystander", "is active meanwhile, but not blamed"],
]);

/**
 * What a thread did around the gaps whose stories it is part of.
 * @param {string} key @param {string} name @param {Gap[]} gaps @param {Gap | undefined} selected
 * @returns {Lane}
 */
function threadLane(key, name, gaps, selected) {
  const height = 24;
  const rowIn = (/** @type {Gap | undefined} */ gap) => gap?.story?.threads.find((row) => row.key === key);
  // The selected gap comes last, so that it lies on top where stories overlap.
  const stretches = [...gaps.filter((gap) => gap !== selected), ...(selected ? [selected] : [])].flatMap((gap) =>
    (rowIn(gap)?.activities ?? []).map((activity) => {
      const [from, to, state] = activity;
      const inGap = Math.min(to, gap.length) - Math.max(from, 0);
      const guilty =
        (gap === selected || gap.finding?.open) && gap.story?.handoffs[0]?.[0] === key && inGap * 4 >= gap.length;
      return {
        gap: inGap * 2 >= to - from ? gap : undefined,
        start: gap.start + from,
        end: gap.start + to,
        height,
        label: activityText(activity),
        figure: durationText(to - from),
        fill: guilty ? gap.tint : state,
        ink: guilty ? "on-cause" : "ink",
      };
    }),
  );
  const at = (/** @type {number} */ time) => stretches.findLast(({ start, end }) => start <= time && time < end);
  return {
    key,
    name,
    height,
    note: ROLES.get(rowIn(selected)?.role ?? ""),
    draw(pen, x) {
      hatch(pen, x, height);
      const [start, end] = x.domain();
      const visible = (end - start) / x.range()[1] / 4;
      for (const stretch of stretches) {
        if (stretch.end - stretch.start < visible || stretch.end < start || stretch.start > end) continue;
        fillStretch(pen, x, stretch.start, stretch.end, stretch);
      }
    },
    tipAt(time) {
      const stretch = at(time);
      return stretch ? `${stretch.label}\n${stretch.figure}` : LEFT_OUT_TIP;
    },
    // A bar stands for the gap that it mostly lies in, and not for one that happens to be under the pointer.
    gapAt: (time) => at(time)?.gap,
  };
}
