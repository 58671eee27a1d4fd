/* exported GapPanels */

/** The panels that N and P act on: those that were used last. @type {GapPanels | undefined} */
let steeredPanels = undefined;

/** @type {[string, string][]} */
const THREAD_STATES = [
  ["running", "Thread on the CPU"],
  ["cuda", "In a CUDA call"],
  ["libc", "In a libc call"],
];

document.addEventListener("keydown", (event) => {
  const direction = { n: 1, p: -1 }[event.key.toLowerCase()];
  if (!direction || event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
  steeredPanels?.step(direction);
});

/** Ties what is selected to the "worst" on the card, which counts only that finding's part of it. @param {Choice} choice */
function worstText({ gap, finding }) {
  if (!finding?.worst || finding.hang || !isWorstOf(finding, gap)) return "";
  const { gapCount, time, ns } = finding.worst;
  const title = `“${finding.title}”`;
  if (gapCount > 1)
    return `It is part of the worst burst of ${title}, which loses ${time} over ${countText(gapCount)} gaps.`;
  return ns >= 0.98 * gap.length
    ? `This is the worst gap of ${title} (${time}).`
    : `This is the worst gap of ${title}, which accounts for ${time} of it. The rest has other causes.`;
}

/** @param {Story} story */
function surroundingsText({ before, after, launched, launchCall }) {
  if (before.endsWith("(estimated)")) return "Its times are estimated, since the job was sampled from outside.";
  if (!after) return `Before it: ${before}. No GPU work follows.`;
  const launch =
    launched === null
      ? ""
      : `, which ${launchCall} launched ${durationText(Math.abs(launched))} ${launched < 0 ? "before" : "after"} the gap began`;
  return `Before it: ${before}. After it: ${after}${launch}.`;
}

/** @param {Choice} choice @returns {Child[]} */
function storyViews(choice) {
  const { gap, finding } = choice;
  const { story } = gap;
  // The worst gap of a small finding may be mostly another's, whose chain would then be shown.
  const told = finding && finding !== gap.finding ? finding : (story ?? { chain: finding?.chain, code: undefined });
  const chain = chainView(told.chain ?? []);
  const note = story
    ? surroundingsText(story)
    : `The page does not hold the threads' activity around this gap.${chain ? " The chain below is the usual one for its finding." : ""}`;
  return [
    el("p", "", el("b", "", swatch(gap.tint), gapText(gap))),
    worstText(choice) && el("p", "small worst", worstText(choice)),
    el("p", "soft small", note),
    chain && tinted(chain, gap.tint),
    ...codeViews(told.code),
  ];
}

// The two pictures of one device's gaps, and the means of going from one gap to another.
class GapPanels {
  /** @param {Run} run @param {string} runName @param {Gap[]} gaps @param {[number, number]} lengths */
  constructor(run, runName, gaps, lengths) {
    this.run = run;
    this.runName = runName;
    this.allGaps = gaps;
    this.lengths = lengths;
    /** @type {Gap[]} */
    this.gaps = [];
    /** @type {Choice | undefined} */
    this.choice = undefined;
    /** @type {Timeline | undefined} */
    this.timeline = undefined;
    this.device = NaN;
    this.element = el("div", "pictures");
    this.story = el("div", "story");
    this.position = el("span", "position small");
    this.position.ariaLive = "polite";
    this.steps = [
      button("‹ Previous", () => this.step(-1), "Previous gap (P)"),
      button("Next ›", () => this.step(1), "Next gap (N)"),
    ];
    for (const event of ["pointerdown", "focusin"]) this.element.addEventListener(event, () => (steeredPanels = this));
    steeredPanels ??= this;
  }

  /** @param {Gap} gap @param {Finding} [finding] if the gap is shown as that one's worst */
  showGap(gap, finding) {
    this.showDevice(gap.device);
    this.choose(choiceOf(this.gaps, gap, finding), finding?.worst ?? gap);
  }

  /** Its longest gap near that time. @param {number} device @param {number} time @param {number} slack */
  showMoment(device, time, slack) {
    this.showDevice(device);
    const [gap] = gapsIn(this.gaps, time - slack, time + slack).sort((a, b) => b.length - a.length);
    if (gap) this.showGap(gap);
    else this.timeline?.show([time - 10 * slack, time + 10 * slack]);
  }

  bringIntoView() {
    this.timeline?.drawing.canvas.focus({ preventScroll: true });
    this.element.lastElementChild?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Choice} choice @param {Piece} [stall] */
  choose(choice, stall = choice.gap) {
    this.choice = choice;
    this.timeline?.select(choice.gap, stall);
    this.story.replaceChildren(...el("div", "", ...storyViews(choice)).childNodes);
    this.showPosition();
  }

  /** It stops at either end. With nothing selected, it starts at the longest gap. @param {number} direction */
  step(direction) {
    const { choice } = this;
    const gap = choice
      ? choice.walk[choice.walk.indexOf(choice.gap) + direction]
      : this.gaps.toSorted((a, b) => b.length - a.length)[0];
    if (gap) this.choose(choice ? { ...choice, gap } : choiceOf(this.gaps, gap, undefined));
  }

  showPosition() {
    const { choice } = this;
    const count = choice?.walk.length ?? 0;
    const place = choice ? choice.walk.indexOf(choice.gap) + 1 : 0;
    const ends = choice ? [place === 1, place === count] : [this.gaps.length === 0, this.gaps.length === 0];
    // A button that is really disabled would lose the focus, and the keys with it.
    this.steps.forEach((step, i) => (step.ariaDisabled = String(ends[i])));
    this.position.replaceChildren(
      choice
        ? el(
            "span",
            "",
            el("b", "", `${countText(place)} of ${countText(count)}`),
            el("span", "soft", ` ${choice.walkText}`),
          )
        : el("span", "soft", this.gaps.length > 0 ? "No gap is selected." : ""),
    );
  }

  /** @param {number | undefined} id */
  showDevice(id) {
    const device = this.run.devices.find((one) => one.id === id);
    if (!device || device.end <= device.start || id === this.device) return;
    this.device = device.id;
    this.gaps = this.allGaps.filter((gap) => gap.device === id);
    this.choice = undefined;
    this.story.replaceChildren();
    this.showPosition();
    const plot = new GapPlot(device, this.gaps, this.lengths, (gap) => this.showGap(gap));
    const timeline = (this.timeline = new Timeline(device, this.gaps, this.run.findings, (gap) => this.showGap(gap)));
    timeline.onView = (view) => plot.showView(view);
    this.element.replaceChildren(this.plotPanel(device, plot), this.timelinePanel(device, timeline));
  }

  /** @param {Device} device @param {GapPlot} plot */
  plotPanel(device, plot) {
    const [held, all] = [this.run.gaps.filter(([id]) => id === device.id).length, device.gapCount].map(countText);
    const about =
      this.gaps.length === 0
        ? "No gap is long enough to be listed."
        : this.gaps.length >= device.gapCount
          ? "Each dot is a gap."
          : held === "0"
            ? "Each dot is the worst gap of a finding. The others are too short to be listed."
            : `Each dot is a gap. The page holds the longest ${held} of ${all}.`;
    return panel(
      "Gap length over time",
      [
        runTag(this.runName),
        el(
          "span",
          "soft small",
          about,
          this.gaps.length > 0 && " The blue box is what the timeline shows.",
          plot.isWindow && " Zoom the timeline out to see more of the run.",
        ),
        this.devicePicker(device),
      ],
      this.gaps.length > 0 && plot.drawing.element,
      this.gaps.length > 0 && plot.phases.height > 0 && keyView(plot.phases.key()),
    );
  }

  /** @param {Device} device @param {Timeline} timeline */
  timelinePanel(device, timeline) {
    /** @type {[string, string][]} */
    const pale =
      this.gaps.length < device.gapCount && device.work ? [["unlisted", "Pale: a gap too short to be listed"]] : [];
    const view = panel(
      this.run.devices.length > 1
        ? `Timeline of ${device.label.replace(/^(Rank|Device) /, (word) => word.toLowerCase())}`
        : "Timeline",
      [
        runTag(this.runName),
        el("span", "soft small with-mouse", "Click a gap to select it, drag to pan, and zoom with Ctrl and the wheel."),
        el("span", "soft small with-fingers", "Tap a gap to select it, drag to pan, and pinch to zoom."),
      ],
      el(
        "div",
        "controls",
        el("span", "group", ...this.steps),
        this.position,
        el("span", "group", ...timeline.zoomButtons()),
      ),
      timeline.drawing.element,
      keyView([
        ...(this.gaps.some((gap) => gap.story) ? THREAD_STATES : []),
        ...pale,
        ["left-out", "Left out to keep the page small"],
      ]),
      this.story,
    );
    view.classList.add("timeline");
    return view;
  }

  /** @param {Device} current */
  devicePicker(current) {
    const { devices, ranks } = this.run;
    if (devices.length < 2) return null;
    const late = new Set(ranks?.rows.filter((row) => row.isLate).map((row) => row.device));
    const options = devices.map(({ id, label, name }) => {
      const text = `${label}${late.has(id) ? " (late)" : ""}${name ? `, ${name}` : ""}`;
      return new Option(text, String(id), false, id === current.id);
    });
    const picker = el("select", "end", ...options);
    picker.ariaLabel = "The rank or GPU to show";
    picker.addEventListener("change", () => {
      this.showDevice(Number(picker.value));
      this.element.querySelector("select")?.focus();
    });
    return picker;
  }
}
