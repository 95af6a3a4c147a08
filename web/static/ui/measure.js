import { DEGREE, dot, length, mix, scale, sub, unit } from "../view/vec.js";
import { create, createSvg, element, listFacts, onClick, removeButton, reveal, write } from "./dom.js";
import { offerUndo } from "./notices.js";
import { addGroup, lines, marker, place } from "./overlay.js";
import { anchorOf, coordinateDecimals, holds } from "./scene.js";
import { NOTHING_THERE } from "./tools.js";

/** @import { Vec3 } from "../protocol.js" */
/** @import { Anchor, Page } from "./scene.js" */
/** @import { Tool } from "./tools.js" */

/**
 * The right triangle on a and b. Its corner is level with a, below or above b.
 * @type {(a: Vec3, b: Vec3, up: Vec3) => {corner: Vec3, distance: number, horizontal: number, vertical: number}}
 */
function triangle(a, b, up) {
  const rise = dot(sub(b, a), unit(up));
  const corner = sub(b, scale(unit(up), rise));
  return { corner, distance: length(sub(b, a)), horizontal: length(sub(corner, a)), vertical: Math.abs(rise) };
}

/**
 * Each two clicks make a measurement, which stays in the picture until it is deleted.
 * @type {(page: Page) => Tool}
 */
export function measureTool({ connection, viewport }) {
  const group = addGroup("marks");
  /** @type {[Vec3, Vec3][]} Those of layers that are hidden or gone too, since these may come back. */
  let spans = [];
  /** @type {Vec3 | undefined} */
  let start;
  /** @type {WeakMap<Vec3, Anchor>} */
  const anchors = new WeakMap();
  /** @param {Vec3} point */
  const isShown = (point) => {
    const anchor = anchors.get(point);
    return Boolean(connection.scene && anchor && holds(connection.scene, anchor));
  };
  const shownSpans = () => spans.filter((span) => span.every(isShown));

  function draw() {
    const { scene } = connection;
    if (!scene) return;
    const marks = shownSpans().flatMap(([a, b]) => {
      const { corner, distance } = triangle(a, b, scene.up);
      const label = createSvg("text", { y: -9 }, distance.toFixed(coordinateDecimals(scene)));
      return [
        lines(
          viewport,
          [
            [a, corner],
            [corner, b],
          ],
          "dashed",
        ),
        lines(viewport, [[a, b]]),
        marker(viewport, a),
        marker(viewport, b),
        place(viewport, label, mix(a, b, 0.5)),
      ];
    });
    group.replaceChildren(...marks, ...(start ? [marker(viewport, start)] : []));
  }

  let listed = "";
  function list() {
    const { scene } = connection;
    const shown = shownSpans();
    const texts = shown.map(([a, b]) => length(sub(b, a)).toFixed(scene ? coordinateDecimals(scene) : 3));
    // New rows would take the focus from a button.
    if (JSON.stringify([shown, texts]) === listed) return;
    listed = JSON.stringify([shown, texts]);
    const rows = shown.map((span, i) =>
      create(
        "li",
        {},
        create("span", { className: "about" }, texts[i] ?? ""),
        removeButton(`Delete measurement ${i + 1}`, () => remove([span], `Measurement of ${texts[i]} deleted.`)),
      ),
    );
    element("measurements").replaceChildren(...rows);
  }

  /** @type {(gone: typeof spans, notice: string) => void} */
  function remove(gone, notice) {
    /** @param {typeof spans} changed */
    const keep = (changed) => {
      spans = changed;
      describe();
      draw();
    };
    keep(spans.filter((span) => !gone.includes(span)));
    offerUndo(notice, () => keep([...spans, ...gone]));
  }

  function cancel() {
    const begun = start !== undefined;
    start = undefined;
    describe();
    draw();
    return begun;
  }

  function describe() {
    const { scene } = connection;
    const last = shownSpans().at(-1);
    write(
      "measure-hint",
      start
        ? "Click the second point. Esc cancels."
        : last
          ? "In the files' units. Click to measure again."
          : "Click the first point.",
    );
    reveal("measure-clear", Boolean(last ?? start));
    write("measure-clear-name", start ? "Cancel" : "Clear all");
    list();
    if (!last || !scene) return listFacts("measured", []);
    const { distance, horizontal, vertical } = triangle(...last, scene.up);
    const decimals = coordinateDecimals(scene);
    listFacts("measured", [
      ["Distance", distance.toFixed(decimals)],
      ["Horizontal", horizontal.toFixed(decimals)],
      ["Vertical", vertical.toFixed(decimals)],
      ["Slope", `${(Math.atan2(vertical, horizontal) / DEGREE).toFixed(1)}°`],
    ]);
  }

  connection.on("scene", () => {
    if (start && !isShown(start)) start = undefined;
    describe();
  });
  onClick("measure-clear", () => cancel() || remove(shownSpans(), "Measurements cleared."));
  return {
    tap(hit) {
      if (!hit) return write("measure-hint", NOTHING_THERE);
      if (connection.scene) anchors.set(hit.point, anchorOf(connection.scene, hit));
      if (start && String(start) !== String(hit.point)) spans.push([start, hit.point]);
      start = start ? undefined : hit.point;
      describe();
    },
    cancel,
    draw,
  };
}
