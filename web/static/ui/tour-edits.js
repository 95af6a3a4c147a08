// Changes to a tour's stops. Each that loses something comes with an undo that spares whatever was done since.

/** @import { Stop, View } from "./tour-file.js" */

/** @typedef {(stops: Stop[]) => Stop[]} Edit */

/**
 * Stops are compared by value, since another tab's change brings new objects.
 * @type {(a: View, b: View) => boolean}
 */
const sameView = (a, b) => JSON.stringify(a.pose) === JSON.stringify(b.pose);

/** @type {(stop: Stop, view: View) => Stop} */
const showing = ({ seconds }, { pose, orthographic }) => ({ pose, orthographic, seconds });

/** @type {(stops: Stop[], index: number) => [Stop[], Edit]} */
export function removed(stops, index) {
  /** @type {Edit} */
  const undo = (now) => {
    // It goes after the nearest of those before it that is still there.
    const places = stops.slice(0, index).map((earlier, i) => {
      const unmoved = now[i] && sameView(now[i], earlier);
      return unmoved ? i : now.findIndex((stop) => sameView(stop, earlier));
    });
    return now.toSpliced((places.findLast((place) => place >= 0) ?? -1) + 1, 0, ...stops.slice(index, index + 1));
  };
  return [stops.toSpliced(index, 1), undo];
}

/** @type {(stops: Stop[], index: number, view: View) => [Stop[], Edit]} */
export function replaced(stops, index, view) {
  /** @type {(all: Stop[], at: number, shown?: View) => Stop[]} */
  const put = (all, at, shown) => all.map((stop, i) => (i === at && shown ? showing(stop, shown) : stop));
  /** @type {Edit} */
  const undo = (now) => {
    const unmoved = now[index] && sameView(now[index], view);
    return put(now, unmoved ? index : now.findIndex((stop) => sameView(stop, view)), stops[index]);
  };
  return [put(stops, index, view), undo];
}

/** @type {(stops: Stop[], opened: Stop[]) => [Stop[], Edit]} */
export const overwritten = (stops, opened) => [
  opened,
  (now) => [...stops, ...now.filter((stop) => !opened.some((other) => sameView(stop, other)))],
];

/**
 * Swaps a view with the one before it. The times of flight stay where they are.
 * @type {(stops: Stop[], index: number) => Stop[]}
 */
export function movedUp(stops, index) {
  const [before, stop] = [stops[index - 1], stops[index]];
  return before && stop ? stops.toSpliced(index - 1, 2, showing(before, stop), showing(stop, before)) : stops;
}

/**
 * The stop after or before a position, around the ends. A position is an index, with a fraction on the way to the next
 * stop, or -1 before the tour has begun.
 * @type {(position: number, way: 1 | -1, length: number) => number}
 */
export const stepFrom = (position, way, length) =>
  way > 0 ? (Math.floor(position) + 1) % length : (position > 0 ? Math.ceil(position) : length) - 1;

/** @type {(stops: Stop[], seconds: number) => number} */
export function positionAt(stops, seconds) {
  let left = seconds;
  for (const [index, leg] of stops.slice(1).entries()) {
    if (left < leg.seconds) return index + left / leg.seconds;
    left -= leg.seconds;
  }
  return stops.length - 1;
}

/** @type {(stops: Stop[], position: number) => number} */
export const secondsAt = (stops, position) =>
  stops.slice(1).reduce((sum, leg, index) => sum + leg.seconds * Math.max(0, Math.min(1, position - index)), 0);
