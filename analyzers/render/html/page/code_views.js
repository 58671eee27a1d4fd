/* exported chainView, codeViews, hangView, placesPanel */

/** @param {Hop[]} chain */
function chainView(chain) {
  if (chain.length === 0) return null;
  const hops = [{ thread: "GPU", doing: "idle" }, ...chain].map((hop, i) =>
    el(
      "li",
      "",
      i > 0 && el("span", "waits", "waits for"),
      el("span", "hop", el("b", "", hop.thread), hop.doing && el("code", "", hop.doing)),
    ),
  );
  return el("ol", "chain", ...hops);
}

/** The source lines, and the stack. @param {Code | undefined} code @returns {Child[]} */
function codeViews(code) {
  if (!code) return [];
  const rows = code.lines.map(({ place, text, share }) =>
    el(
      "li",
      "",
      el("span", "soft", place),
      el("code", "", text),
      share && el("span", "soft", `${share} of the lost time`),
    ),
  );
  const frames = code.stack.map(([text, isOwn]) => el("li", isOwn ? "own" : "", el("code", "", text)));
  return [
    rows.length > 0 && el("ul", "source", ...rows),
    frames.length > 0 && fold("Call stack, innermost first", el("ol", "frames", ...frames)),
  ];
}

/** Who waits for whom, from the GPU down. An arrow leads back up where the waits form a cycle. @param {Hang} hang */
function hangView({ gpu, stops, cycleStart }) {
  if (stops.length === 0) return null;
  const inCycle = cycleStart !== null && cycleStart >= 0 && cycleStart < stops.length;
  const arrow = () => el("div", "down", el("span", "", "waits for"));
  const rows = stops.flatMap(({ thread, where, doing, code }, i) => {
    const isAtFault = inCycle ? i >= cycleStart : i === stops.length - 1;
    const role = inCycle ? "in the deadlock" : "holds everything up";
    const box = el(
      "div",
      isAtFault ? "stop at-fault" : "stop",
      el(
        "div",
        "head",
        el("b", "", thread),
        where && el("span", "badge", where),
        isAtFault && el("span", "end role", role),
      ),
      doing && el("code", "soft", doing),
      ...codeViews(code),
    );
    return [arrow(), box];
  });
  const cycle =
    inCycle && el("div", "cycle", ...rows.splice(2 * cycleStart + 1), el("div", "back", el("span", "", "waits for")));
  if (cycle)
    cycle.lastElementChild?.setAttribute("aria-label", `The last thread waits for ${stops[cycleStart].thread}`);
  return el("div", "hang", el("div", "stop", el("b", "", "GPU"), el("span", "soft", ` ${gpu}`)), ...rows, cycle);
}

/** Where the threads or the ranks of a job that stands still are. @param {PlaceList} list */
function placesPanel({ heading, count, places }) {
  const rows = places.map(({ who, doing, code }) =>
    el("li", "", el("b", "", who), " ", el("code", "soft", doing), ...codeViews(code)),
  );
  const more = count - places.length;
  return panel(
    heading,
    [],
    el("ul", "places", ...rows),
    more > 0 && el("p", "soft small", `The text report lists ${countText(more)} more with --all.`),
  );
}
