/**
 * What a user can do to the view. Drags are in shares of the element's height, places in shares of each side.
 * @typedef {object} Gestures
 * @property {(dx: number, dy: number) => void} orbit
 * @property {(dx: number, dy: number) => void} pan
 * @property {(factor: number) => void} zoom Multiplies the distance to the target.
 * @property {(x: number, y: number) => void} center
 */

const ZOOM_PER_PIXEL = 0.0015;

/**
 * Turns mouse, pen and touch input on element into gestures.
 * @param {HTMLElement} element
 * @param {Gestures} gestures
 */
export function watchGestures(element, gestures) {
  /** @type {Map<number, PointerEvent>} */
  const pressed = new Map();

  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, event);
  });
  element.addEventListener("pointerup", (event) => pressed.delete(event.pointerId));
  element.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  element.addEventListener("pointermove", (event) => {
    const before = pressed.get(event.pointerId);
    if (!before) return;
    pressed.set(event.pointerId, event);
    const dx = (event.clientX - before.clientX) / element.clientHeight;
    const dy = (event.clientY - before.clientY) / element.clientHeight;
    const other = [...pressed.values()].find((pointer) => pointer !== event);
    if (other) {
      gestures.pan(dx / 2, dy / 2);
      gestures.zoom(gap(before, other) / gap(event, other));
    } else if (event.buttons === 1 && !event.shiftKey) {
      gestures.orbit(dx, dy);
    } else {
      gestures.pan(dx, dy);
    }
  });
  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    gestures.zoom(Math.exp(event.deltaY * ZOOM_PER_PIXEL));
  });
  element.addEventListener("dblclick", (event) => {
    const box = element.getBoundingClientRect();
    gestures.center((event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
  });
  element.addEventListener("contextmenu", (event) => event.preventDefault());
}

/** @type {(a: PointerEvent, b: PointerEvent) => number} */
const gap = (a, b) => Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY));
