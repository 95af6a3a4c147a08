/** @import { Navigation } from "./navigation.js" */
/** @typedef {{x: number, y: number}} Place */

const ZOOM_PER_PIXEL = 0.0015;
/** A touchpad's pinch arrives as a wheel with Ctrl held, in much smaller steps. */
const PINCH_ZOOM_PER_PIXEL = 0.01;
const PIXELS_PER_LINE = 32;
/** How far a pointer may stray and still make a tap, in pixels. */
const SLOP = { mouse: 4, finger: 10 };
const DOUBLE_TAP = { ms: 350, pixels: 30 };

/** @type {(a: Place, b: Place) => number} */
const gap = (a, b) => Math.max(1, Math.hypot(a.x - b.x, a.y - b.y));

/** @type {(a: Place, b: Place) => [number, number]} */
const middle = (a, b) => [(a.x + b.x) / 2, (a.y + b.y) / 2];

/**
 * Turns mouse, pen and touch input on element into navigation.
 * @param {HTMLElement} element
 * @param {Navigation} navigation
 * @param {(place: Place) => void} onTap
 */
export function watchGestures(element, navigation, onTap) {
  /** @type {Map<number, Place>} */
  const pressed = new Map();
  /** @type {"press" | "turn" | "pan"} A press is not yet a drag. */
  let gesture = "press";
  let lastTap = { x: 0, y: 0, time: -Infinity };
  let byMouse = true;

  /** @type {(event: MouseEvent) => Place} */
  const placeOf = (event) => {
    const box = element.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  };

  /** @type {(event: PointerEvent, before: Place, now: Place) => void} */
  const drag = (event, before, now) => {
    if (gesture === "press") {
      if (gap(before, now) < (byMouse ? SLOP.mouse : SLOP.finger)) return;
      gesture = event.buttons === 1 && !event.shiftKey ? "turn" : "pan";
      if (gesture === "pan") navigation.grab(before.x, before.y);
    }
    pressed.set(event.pointerId, now);
    navigation[gesture](now.x - before.x, now.y - before.y);
  };

  /** @param {PointerEvent} event */
  const tap = (event) => {
    const place = placeOf(event);
    // Not every browser makes a dblclick of two taps.
    const double =
      !byMouse && event.timeStamp - lastTap.time < DOUBLE_TAP.ms && gap(lastTap, place) < DOUBLE_TAP.pixels;
    lastTap = { ...place, time: double ? -Infinity : event.timeStamp };
    if (double) navigation.focus(place.x, place.y);
    else onTap(place);
  };

  element.style.touchAction = "none";
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    byMouse = event.pointerType === "mouse";
    const [other] = pressed.values();
    pressed.set(event.pointerId, placeOf(event));
    gesture = other ? "pan" : "press";
    if (other) navigation.grab(...middle(other, placeOf(event)));
  });
  element.addEventListener("pointermove", (event) => {
    const before = pressed.get(event.pointerId);
    if (!before) return;
    const now = placeOf(event);
    const other = [...pressed.values()].find((place) => place !== before);
    if (!other) return drag(event, before, now);
    pressed.set(event.pointerId, now);
    navigation.pan((now.x - before.x) / 2, (now.y - before.y) / 2);
    navigation.pinch(...middle(now, other), gap(before, other) / gap(now, other));
  });
  element.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && gesture === "press" && event.button === 0) tap(event);
  });
  element.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  element.addEventListener("dblclick", (event) => {
    const { x, y } = placeOf(event);
    if (byMouse) navigation.focus(x, y);
  });
  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const { x, y } = placeOf(event);
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
      navigation.zoom(x, y, Math.exp(pixels * (event.ctrlKey ? PINCH_ZOOM_PER_PIXEL : ZOOM_PER_PIXEL)));
    },
    { passive: false },
  );
  element.addEventListener("contextmenu", (event) => event.preventDefault());
}
