/* exported followFingers */

/**
 * One finger pans sideways, and two zoom. A swipe up or down is left to the browser, which scrolls the page; the style
 * sheet's touch-action says so.
 * @param {HTMLElement} element
 * @param {(from: number, to: number, factor: number) => void} onMove what lay at one x is now at another, and larger
 */
function followFingers(element, onMove) {
  /** @type {Map<number, number>} */
  const fingers = new Map();
  const grip = () => {
    const [left, right] = [Math.min(...fingers.values()), Math.max(...fingers.values())];
    return { middle: (left + right) / 2 - element.getBoundingClientRect().x, spread: Math.max(20, right - left) };
  };
  element.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "touch") fingers.set(event.pointerId, event.clientX);
  });
  element.addEventListener("pointermove", (event) => {
    if (!fingers.has(event.pointerId)) return;
    const before = grip();
    fingers.set(event.pointerId, event.clientX);
    const after = grip();
    onMove(before.middle, after.middle, after.spread / before.spread);
  });
  for (const name of /** @type {const} */ (["pointerup", "pointercancel"]))
    element.addEventListener(name, (event) => fingers.delete(event.pointerId));
}
