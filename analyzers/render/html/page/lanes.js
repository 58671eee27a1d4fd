/* exported idleLane, workLanes, threadLane, gapsIn */

/** Of gaps in order of time. @param {Gap[]} gaps @param {number} start @param {number} end */
function gapsIn(gaps, start, end) {
  return gaps.slice(
    firstWhere(gaps.length, (i) => gaps[i].end >= start),
    firstWhere(gaps.length, (i) => gaps[i].start > end),
  );
}

/** Each pixel's column is as high as its share of idle time. @param {Pen} pen @param {Scale} x @param {Device} device @param {number} height */
function drawIdleShare(pen, x, device, height) {
  const [left, right] = x.range();
  const binAt = (/** @type {number} */ pixel) => Math.floor((x.invert(pixel) - device.start) / device.binLength);
  for (let pixel = left; pixel < right; pixel++) {
    const first = Math.max(0, binAt(pixel));
    const end = Math.min(device.idle.length, Math.max(first + 1, binAt(pixel + 1)));
    let sum = 0;
    let worst = first;
    for (let bin = first; bin < end; bin++) {
      sum += Math.max(0, device.idle[bin]);
      if (device.idle[bin] > device.idle[worst]) worst = bin;
    }
    if (!(sum > 0)) continue;
    const size = (height * sum) / (end - first) / 1000;
    pen.fillStyle = colour(tintOf(device.causes[device.cause[worst]]));
    pen.fillRect(pixel, height - size, 1, size);
  }
}

/** @param {Device} device @param {Gap[]} gaps @returns {Lane} */
function idleLane(device, gaps) {
  const height = 26;
  return {
    key: "gpu",
    name: "GPU idle",
    height,
    draw(pen, x) {
      const [start, end] = x.domain();
      const pixel = (end - start) / (x.range()[1] - GUTTER);
      // Close up, a bin would smear idle time over work that is drawn right below it.
      if (device.binLength > 0 && device.binLength < pixel * 8) drawIdleShare(pen, x, device, height);
      for (const gap of gapsIn(gaps, start, end)) {
        if (gap.length < pixel / 2) continue;
        const look = {
          height,
          fill: gap.tint,
          ink: "on-cause",
          label: `${gap.finding?.title ?? "Idle"} · ${durationText(gap.length)}`,
        };
        fillStretch(pen, x, gap.start, gap.end, look);
        for (const [from, to, cause, title] of gap.story?.parts ?? []) {
          if (cause === gap.finding?.cause || to - from < pixel * 2) continue;
          fillStretch(pen, x, gap.start + from, gap.start + to, { ...look, fill: tintOf(cause), label: title });
        }
      }
    },
    tipAt(time) {
      const idle = device.idle[Math.floor((time - device.start) / device.binLength)];
      return idle >= 0 ? `Idle for ${idle / 10}% of these ${durationText(device.binLength)}` : "";
    },
  };
}

/** Shades the stretches of which the page holds every piece of work. @param {Pen} pen @param {Scale} x @param {[number, number][]} known @param {number} height */
function drawKnown(pen, x, known, height) {
  const [start, end] = x.domain();
  pen.fillStyle = colour("line");
  for (let pixel = GUTTER, right = x.range()[1]; pixel < right; pixel += 8) pen.fillRect(pixel, height / 2, 4, 1);
  for (const [from, to] of known) {
    if (to > start && from < end) fillStretch(pen, x, from, to, { height, fill: "well", label: "" });
  }
}

/**
 * @param {string} name @param {string} fill @param {[number, number][]} known
 * @param {{start: number, end: number, name: string}[]} pieces by start
 * @returns {Lane}
 */
function workLane(name, fill, known, pieces) {
  const height = 18;
  let latest = -Infinity;
  const reach = pieces.map((piece) => (latest = Math.max(latest, piece.end)));
  const firstAt = (/** @type {number} */ time) => firstWhere(pieces.length, (i) => reach[i] >= time);
  return {
    name,
    height,
    draw(pen, x) {
      drawKnown(pen, x, known, height);
      const [start, end] = x.domain();
      const cover = new Float32Array(Math.ceil(x.range()[1] - GUTTER) + 1);
      const scale = (x.range()[1] - GUTTER) / (end - start);
      // What is narrower than a pixel or two only tints its pixels, so the cost of a frame stays flat.
      for (let i = firstAt(start); i < pieces.length && pieces[i].start < end; i++) {
        const piece = pieces[i];
        const from = (piece.start - start) * scale;
        const to = (piece.end - start) * scale;
        if (to - from >= 2) fillStretch(pen, x, piece.start, piece.end, { height, fill, label: piece.name });
        else
          for (let at = Math.max(0, Math.floor(from)); at < to; at++)
            cover[at] += Math.min(to, at + 1) - Math.max(from, at);
      }
      pen.fillStyle = colour(fill);
      cover.forEach((share, at) => {
        pen.globalAlpha = Math.min(1, 0.2 + share);
        if (share > 0) pen.fillRect(GUTTER + at, 0, 1, height);
      });
      pen.globalAlpha = 1;
    },
    tipAt(time) {
      const piece = pieces[firstAt(time)];
      return piece && piece.start <= time ? `${piece.name}\n${durationText(piece.end - piece.start)}` : "";
    },
  };
}

/** @param {Device} device */
function workLanes({ work }) {
  if (!work) return [];
  /** @type {{start: number, end: number, name: string}[][]} */
  const [copies, kernels] = [[], []];
  for (let i = 0, start = 0; i < work.numbers.length; i += 3) {
    start += work.numbers[i];
    const name = work.numbers[i + 2];
    (name & 1 ? kernels : copies).push({ start, end: start + work.numbers[i + 1], name: work.names[name >> 1] });
  }
  return [
    ...(kernels.length ? [workLane("Kernels", "kernel", work.known, kernels)] : []),
    ...(copies.length ? [workLane("Copies", "copy", work.known, copies)] : []),
  ];
}

/** @param {Stretch} activity */
function activityText([, , state, label]) {
  const words = new Map([
    ["running", "on the CPU"],
    ["off_cpu", "off the CPU"],
    ["untraced", "in no traced call"],
  ]).get(state);
  return words && label ? `${words}: ${label}` : (words ?? label);
}

/**
 * What a thread did around the gaps whose stories it is part of.
 * @param {string} key @param {string} name @param {Gap[]} gaps @param {Gap | undefined} selected
 * @returns {Lane}
 */
function threadLane(key, name, gaps, selected) {
  const height = 26;
  const rowIn = (/** @type {Gap | undefined} */ gap) => gap?.story?.threads.find((row) => row.key === key);
  // The selected gap comes last, so that it lies on top where stories overlap.
  const stretches = [...gaps.filter((gap) => gap !== selected), ...(selected ? [selected] : [])].flatMap((gap) =>
    (rowIn(gap)?.activities ?? []).map((activity) => {
      const [from, to, state] = activity;
      const inGap = Math.min(to, gap.length) - Math.max(from, 0);
      const guilty =
        (gap === selected || gap.finding?.open) && gap.story?.handoffs[0]?.[0] === key && inGap * 4 >= gap.length;
      const label = `${activityText(activity)} · ${durationText(to - from)}`;
      return {
        start: gap.start + from,
        end: gap.start + to,
        height,
        label,
        fill: guilty ? gap.tint : state,
        ink: guilty ? "on-cause" : "ink",
      };
    }),
  );
  const roles = new Map([
    ["launcher", "launches"],
    ["link", "waits in turn"],
    ["culprit", "culprit"],
    ["producer", "in the awaited process"],
    ["bystander", "not waited for"],
  ]);
  return {
    key,
    name,
    height,
    note: roles.get(rowIn(selected)?.role ?? ""),
    draw(pen, x) {
      drawKnown(pen, x, [], height);
      const [start, end] = x.domain();
      const visible = (end - start) / x.range()[1] / 4;
      for (const stretch of stretches) {
        if (stretch.end - stretch.start < visible || stretch.end < start || stretch.start > end) continue;
        fillStretch(pen, x, stretch.start, stretch.end, stretch);
      }
    },
    tipAt: (time) => stretches.findLast((stretch) => stretch.start <= time && time < stretch.end)?.label ?? "",
  };
}
