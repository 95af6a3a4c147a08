/** @import { Tap } from "./taps.js" */
/** @import { Navigation } from "./navigation.js" */

/** @type {Record<string, [number, number]>} Where each arrow takes the crosshair. */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number>} */
const ZOOMS = { "+": 0.8, "=": 0.8, "-": 1.25, _: 1.25 };
/** One press stands for a drag of so many pixels. A held key takes longer steps, and a single press can aim. */
const STEP = { first: 8, repeated: 20 };

/**
 * Lets the keyboard do on the picture what a pointer does, at a crosshair in its middle.
 * @param {HTMLElement} element
 * @param {Navigation} navigation
 * @param {(tap: Tap) => void} onTap
 */
export function watchPictureKeys(element, navigation, onTap) {
  /** @param {boolean} aiming */
  const aim = (aiming) => element.classList.toggle("aiming", aiming);

  /** @type {(event: KeyboardEvent) => (() => void) | undefined} */
  function actionOf({ key, shiftKey, repeat, target }) {
    const { camera } = navigation;
    const [x, y] = [camera.width / 2, camera.height / 2];
    const [arrow, zoom] = [ARROWS[key], ZOOMS[key]];
    if (zoom) return () => navigation.zoom(x, y, zoom);
    if (key === "Enter" && target === element && !repeat) {
      return () => (shiftKey ? navigation.focus(x, y) : onTap({ x, y, single: Promise.resolve(true), byKey: true }));
    }
    if (!arrow) return undefined;
    const step = repeat ? STEP.repeated : STEP.first;
    const [dx, dy] = [arrow[0] * step, arrow[1] * step];
    return () => (shiftKey ? navigation.pan(-dx, -dy) : navigation.turn(dx, dy));
  }

  addEventListener("keydown", (event) => {
    if (event.key.startsWith("Page")) aim(false);
    // Buttons have no use for these keys, so the picture takes them from there too.
    const focused = document.activeElement;
    const free = focused === element || (focused?.matches("body, button, summary") && !focused.closest("dialog"));
    const action = free && !event.ctrlKey && !event.metaKey && !event.altKey && actionOf(event);
    if (!action) return;
    event.preventDefault();
    element.focus();
    aim(true);
    action();
  });
  element.addEventListener("keyup", ({ key }) => key === "Tab" && aim(true));
  for (const type of ["blur", "pointerdown"]) element.addEventListener(type, () => aim(false));
}
