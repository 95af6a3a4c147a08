import { Taps } from "./taps.js";

/** @import { Navigation } from "./navigation.js" */
/** @import { Place, Tap } from "./taps.js" */

const ZOOM_PER_PIXEL = 0.0015;
/** A touchpad's pinch arrives as a wheel with Ctrl held, in much smaller steps. */
const PINCH_ZOOM_PER_PIXEL = 0.01;
const PIXELS_PER_LINE = 32;
/** How far a pointer may stray and still make a tap, in pixels. */
const SLOP = { mouse: 4, finger: 10 };

/** @type {(a: Place, b: Place) => number} */
const gap = (a, b) => Math.max(1, Math.hypot(a.x - b.x, a.y - b.y));

/** @type {(a: Place, b: Place) => [number, number]} */
const middle = (a, b) => [(a.x + b.x) / 2, (a.y + b.y) / 2];

/**
 * Turns mouse, pen and touch input on element into navigation.
 * @param {HTMLElement} element
 * @param {Navigation} navigation
 * @param {(tap: Tap) => void} onTap
 */
export function watchGestures(element, navigation, onTap) {
  /** @type {Map<number, Place>} */
  const pressed = new Map();
  /** @type {"press" | "turn" | "pan"} A press is not yet a drag. */
  let gesture = "press";
  const taps = new Taps();
  /** Which of a run of clicks this press is. */
  let clicks = 1;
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
      taps.settle(true);
      gesture = event.buttons === 1 && !event.shiftKey ? "turn" : "pan";
      if (gesture === "pan") navigation.grab(before.x, before.y);
    }
    pressed.set(event.pointerId, now);
    navigation[gesture](now.x - before.x, now.y - before.y);
  };

  /** @param {PointerEvent} event */
  const tap = (event) => {
    const place = placeOf(event);
    if (clicks === 1) return onTap(taps.tap(place, event.timeStamp));
    taps.settle(false);
    if (clicks === 2) navigation.focus(place.x, place.y);
  };

  element.style.touchAction = "none";
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    byMouse = event.pointerType === "mouse";
    clicks = taps.press(placeOf(event), event.timeStamp) ? 2 : 1;
    const [other] = pressed.values();
    pressed.set(event.pointerId, placeOf(event));
    gesture = other ? "pan" : "press";
    if (!other) return;
    taps.settle(true);
    navigation.grab(...middle(other, placeOf(event)));
  });
  // The system counts a mouse's clicks, but not every browser counts taps.
  element.addEventListener("mousedown", ({ detail }) => {
    if (byMouse) clicks = Math.max(1, detail);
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
    else taps.settle(true);
  });
  element.addEventListener("pointercancel", (event) => {
    pressed.delete(event.pointerId);
    taps.settle(true);
  });
  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const { x, y } = placeOf(event);
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
      const factor = Math.exp(pixels * (event.ctrlKey ? PINCH_ZOOM_PER_PIXEL : ZOOM_PER_PIXEL));
      if (navigation.flying && !event.ctrlKey) navigation.hasten(1 / factor);
      else navigation.zoom(x, y, factor);
    },
    { passive: false },
  );
  element.addEventListener("contextmenu", (event) => event.preventDefault());
}
