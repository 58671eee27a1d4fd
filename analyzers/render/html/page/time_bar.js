/* exported timeBars */

/** @param {string} heading @param {Period} period @param {Finding[]} findings those that it lists */
function periodBar(heading, period, findings) {
  const { smallerCount } = period;
  const parts = [
    { title: period.waiting.ns > 0 ? "Working" : "Busy", cost: period.busy, tint: "busy" },
    { title: "Waiting for a late rank", cost: period.waiting, tint: "waiting" },
    ...findings.map(({ number, title, cost, tint }) => ({ title: `${number}. ${title}`, cost, tint })),
    {
      title: `${countText(smallerCount)} smaller finding${smallerCount > 1 ? "s" : ""}`,
      cost: period.smaller,
      tint: "rest",
    },
  ].filter(({ cost }) => cost.ns > 0);
  const pieces = parts.map(({ title, cost, tint }) => {
    const piece = tinted(el("div", ""), tint);
    piece.title = `${title}: ${cost.time}`;
    piece.style.flex = `${cost.share * 1000} 0 0`;
    return piece;
  });
  const bar = el("div", "bar", ...pieces);
  bar.ariaHidden = "true";
  const entries = parts.map(({ title, cost, tint }) =>
    el("li", "", swatch(tint), el("span", "name", title), el("b", "", cost.percent), el("span", "soft", cost.time)),
  );
  return el("div", "period", heading && el("h3", "", heading), bar, el("ul", "legend", ...entries));
}

/** The warm-up has a bar of its own, so that each percentage is the one in the text report. @param {Run} run */
function timeBars({ steady, warmUp, findings }) {
  const listed = (/** @type {boolean} */ ofWarmUp) =>
    findings.filter((one) => one.number > 0 && one.warmUp === ofWarmUp);
  const main = periodBar(warmUp ? `After the warm-up (${steady.time})` : "", steady, listed(false));
  if (!warmUp) return [main];
  const early = periodBar(`The warm-up, which happens once (${warmUp.time})`, warmUp, listed(true));
  early.classList.add("minor");
  return [main, early];
}
