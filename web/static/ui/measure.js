import { DEGREE, dot, length, mix, scale, sub, unit } from "../view/vec.js";
import { createSvg, listFacts, onClick, reveal, write } from "./dom.js";
import { addGroup, lines, marker, place } from "./overlay.js";
import { coordinateDecimals } from "./scene.js";
import { NOTHING_THERE } from "./tools.js";

/** @import { Vec3 } from "../protocol.js" */
/** @import { Page } from "./scene.js" */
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
 * Each two clicks make a measurement, which stays in the picture until cleared.
 * @type {(page: Page) => Tool}
 */
export function measureTool({ connection, viewport }) {
  const group = addGroup("marks");
  /** @type {[Vec3, Vec3][]} */
  let spans = [];
  /** @type {Vec3 | undefined} */
  let start;

  function draw() {
    const { scene } = connection;
    if (!scene) return;
    const marks = spans.flatMap(([a, b]) => {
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

  function describe() {
    const { scene } = connection;
    const last = spans.at(-1);
    write(
      "measure-hint",
      start
        ? "Click the second point."
        : last
          ? "In the files' units. Click to measure again."
          : "Click the first point.",
    );
    reveal("measure-clear", Boolean(last ?? start));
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

  function clear() {
    spans = [];
    start = undefined;
    describe();
    draw();
  }

  let instance = "";
  connection.on("scene", (scene) => {
    // Removing the last layer ends its measurements. A restarted server only seems empty.
    if (scene.layers.length > 0) instance = scene.instance;
    else if (scene.instance === instance) clear();
    describe();
  });
  onClick("measure-clear", clear);
  return {
    tap(hit) {
      if (!hit) return write("measure-hint", NOTHING_THERE);
      // The same point twice is a double click, which focuses.
      if (start && String(start) !== String(hit.point)) spans.push([start, hit.point]);
      start = start ? undefined : hit.point;
      describe();
    },
    draw,
  };
}
