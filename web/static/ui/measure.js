import { DEGREE, dot, length, mix, scale, sub, unit } from "../view/vec.js";
import { create, createSvg, element, listFacts, onClick, removeButton, reveal, write } from "./dom.js";
import { offerUndo } from "./notices.js";
import { addGroup, lines, marker, place } from "./overlay.js";
import { anchorOf, axisDecimals, coordinateDecimals, holds } from "./scene.js";
import { NOTHING_THERE } from "./tools.js";
import { amountIn, unitsOf } from "./units.js";

/** @import { Layer, Scene, Vec3 } from "../protocol.js" */
/** @import { Fact } from "./dom.js" */
/** @import { Anchor, Page } from "./scene.js" */
/** @import { Tool } from "./tools.js" */

/**
 * The third corner of the right triangle on a and b. It is level with a, below or above b.
 * @type {(a: Vec3, b: Vec3, up: Vec3) => Vec3}
 */
const cornerOf = (a, b, up) => sub(b, scale(unit(up), dot(sub(b, a), unit(up))));

/**
 * The sides of that triangle, in a layer's units. The first is the one to put on a label.
 * @type {(a: Vec3, b: Vec3, scene: Scene, layer: Layer | undefined) => Fact[]}
 */
function describeSpan(a, b, scene, layer) {
  const { across, height, heightScale, areDegrees } = unitsOf(layer, scene.up);
  const corner = cornerOf(a, b, scene.up);
  const [horizontal, vertical] = [length(sub(corner, a)), length(sub(b, corner))];
  const decimals = coordinateDecimals(scene);
  /** @type {Fact[]} */
  const sides = [
    ["Horizontal", amountIn(horizontal.toFixed(layer && areDegrees ? axisDecimals(layer, 0) : decimals), across)],
    ["Vertical", amountIn(vertical.toFixed(decimals), height)],
  ];
  if (areDegrees) return sides;
  return [
    ["Distance", amountIn(Math.hypot(horizontal, vertical * heightScale).toFixed(decimals), across)],
    ...sides,
    ["Slope", `${(Math.atan2(vertical * heightScale, horizontal) / DEGREE).toFixed(1)}°`],
  ];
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
  /** @param {[Vec3, Vec3]} span */
  const factsOf = ([a, b]) => {
    const { scene } = connection;
    return scene
      ? describeSpan(
          a,
          b,
          scene,
          scene.layers.find(({ key }) => key === anchors.get(a)?.key),
        )
      : [];
  };
  /** @param {[Vec3, Vec3]} span */
  const labelOf = (span) => factsOf(span)[0]?.[1] ?? "";

  function draw() {
    const { scene } = connection;
    if (!scene) return;
    const marks = shownSpans().flatMap(([a, b]) => {
      const corner = cornerOf(a, b, scene.up);
      const label = createSvg("text", { y: -9 }, labelOf([a, b]));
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
    const shown = shownSpans();
    const texts = shown.map(labelOf);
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
    const last = shownSpans().at(-1);
    write(
      "measure-hint",
      start ? "Click the second point. Esc cancels." : last ? "Click to measure again." : "Click the first point.",
    );
    reveal("measure-clear", Boolean(last ?? start));
    write("measure-clear-name", start ? "Cancel" : "Clear all");
    list();
    listFacts("measured", last ? factsOf(last) : []);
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
