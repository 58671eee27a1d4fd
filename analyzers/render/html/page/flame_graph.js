/* exported flamePanel */

const LEAST_FLAME_SHARE = 0.004; // of the graph's width

/** @param {Flame} parent @param {string} kind @param {string} label */
function flameChild(parent, kind, label) {
  const key = `${kind} ${label}`;
  const child = parent.children.get(key) ?? {
    kind,
    label,
    source: "",
    ns: 0,
    parent,
    children: new Map(),
    tints: new Map(),
  };
  parent.children.set(key, child);
  return child;
}

/** Callers come first, and each branch ends in the finding that it loses time to. @param {Run} run */
function flameOf(run) {
  const label = run.warmUp ? "All idle time after the warm-up" : "All idle time";
  /** @type {Flame} */
  const root = { kind: "plain", label, source: "", ns: run.steady.idle.ns, children: new Map(), tints: new Map() };
  for (const finding of run.findings.filter(({ warmUp }) => !warmUp)) {
    for (const { frames, callee, share } of finding.stacks) {
      const ns = share * finding.cost.ns;
      const path = [
        ...frames.map((frame) => ({ kind: "own", ...frame })),
        ...(callee ? [{ kind: "plain", label: callee, source: "" }] : []),
        { kind: "cause", label: finding.title, source: "" },
      ];
      let node = root;
      for (const step of path) {
        node = flameChild(node, step.kind, step.label);
        node.source ||= step.source;
        node.ns += ns;
        node.tints.set(finding.tint, (node.tints.get(finding.tint) ?? 0) + ns);
      }
    }
  }
  return root;
}

/** Idle time by the program's own code, or nothing if the trace shows too little of that code. @param {Run} run */
function flamePanel(run) {
  const root = flameOf(run);
  const placed = [...root.children.values()].reduce((sum, { ns }) => sum + ns, 0);
  if (!(placed > 0.05 * root.ns)) return null;
  flameChild(root, "unplaced", "Not traced to your code").ns = root.ns - placed;

  const graph = el("div", "flame");
  const about = el("p", "flame-about small");
  const describe = (/** @type {Flame} */ { label, ns, source }) =>
    about.replaceChildren(
      el("span", "", el("b", "", label), `: ${durationText(ns)}, ${percentText(ns / root.ns)} of the idle time`),
      el("code", "", source),
    );
  /** @param {Flame} node */
  const box = (node) => {
    const view = button(node.label, () => zoomTo(node)?.focus({ preventScroll: true }));
    view.className = node.kind;
    view.append(el("span", "", ` ${durationText(node.ns)}`));
    for (const event of ["pointerenter", "focus"]) view.addEventListener(event, () => describe(node));
    return tinted(view, [...node.tints].sort(([, a], [, b]) => b - a)[0]?.[0] ?? "rest");
  };
  /** @param {Flame} node @param {number} whole @returns {HTMLElement} */
  const branch = (node, whole) => {
    const below = [...node.children.values()]
      .filter(({ ns }) => ns >= LEAST_FLAME_SHARE * whole)
      .sort((a, b) => Number(a.kind === "unplaced") - Number(b.kind === "unplaced") || b.ns - a.ns)
      .map((child) => {
        const view = branch(child, whole);
        view.style.width = `${(100 * child.ns) / node.ns}%`;
        return view;
      });
    return el("div", "", box(node), el("div", "callees", ...below));
  };
  /** Its callers stay above it, and lead back out. @param {Flame} node */
  const zoomTo = (node) => {
    const view = branch(node, node.ns);
    graph.replaceChildren(view);
    for (let caller = node.parent; caller; caller = caller.parent) graph.prepend(box(caller));
    describe(node);
    return view.querySelector("button");
  };
  zoomTo(root);
  const hint =
    "From the top: your code, the call that it made, and the cause. The wider a box, the longer the GPU waited. Click one to zoom in.";
  return panel("Idle time by your code", [el("span", "soft small", hint)], graph, about);
}
