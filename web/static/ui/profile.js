import { Chart } from "./chart.js";
import { createSvg, element, fill, input, onNumber, reveal, write } from "./dom.js";
import { onExport } from "./export.js";
import { chosenLayer, onLayerChosen } from "./layer-choice.js";
import { significant } from "./numbers.js";
import { addGroup, lines, place } from "./overlay.js";
import { legsOf, placeAlong, planLength, sidesOf } from "./plan.js";
import { LiveReading } from "./reading.js";
import { coordinateDecimals } from "./scene.js";
import { Sketch } from "./sketch.js";
import { amountIn, unitsOf } from "./units.js";

/** @import { Page } from "./scene.js" */
/** @import { Tool } from "./tools.js" */

/**
 * The heights of all points along a drawn line.
 * @type {(page: Page) => Tool}
 */
export function profileTool(page) {
  const { connection, viewport } = page;
  const group = addGroup("marks");
  const sketch = new Sketch(page, "profile", show);
  const reading = new LiveReading(connection, "profile", show);
  const chart = new Chart(show);
  let isActive = false;
  /** Until one is typed, it suits the line and the points' spacing. */
  let typedWidth = 0;
  let width = 0;

  function show() {
    const { scene } = connection;
    if (!scene) return;
    const { vertices } = sketch;
    const layer = chosenLayer(scene);
    const units = unitsOf(layer, scene.up);
    const length = planLength(legsOf(vertices), scene.up);
    width = typedWidth || significant(Math.min(Math.max(length / 200, layer?.sizes.initial ?? 0), length / 10), 1);
    reading.want(isActive && vertices.length > 1 ? { layer: layer?.id, vertices, width } : undefined);
    const profile = reading.answer?.type === "profile" ? reading.answer : undefined;
    chart.show(profile?.points ? profile : undefined, units);
    element("profile-plate").ariaBusy = String(reading.isAwaited);

    const next =
      vertices.length < 2
        ? `Click the line's ${vertices.length === 0 ? "start" : "end"}.`
        : "Click to go on, or drag a point.";
    write(
      "profile-hint",
      reading.problem || (profile?.points === 0 ? "No point lies along the line. Widen it." : next),
    );
    reveal("profile-fields", vertices.length > 1);
    reveal("profile-csv", Boolean(profile?.points));
    fill(input("profile-width"), width);
    write("profile-unit", units.across);
    element("profile-csv").title = `Save all of ${layer?.label}'s points along the line`;

    sketch.draw(isActive);
    const { pointed } = chart;
    const spot = pointed && placeAlong(vertices, pointed.station, pointed.height, scene.up);
    /** @type {(text: string, at: number) => SVGElement} */
    const label = (text, at) =>
      place(viewport, createSvg("text", { y: -12 }, text), length > 0 ? vertices.at(at) : null);
    const marks = () => [
      lines(viewport, sidesOf(vertices, width, scene.up), "dashed"),
      lines(viewport, legsOf(vertices)),
      label("0", 0),
      label(amountIn(length.toFixed(coordinateDecimals(scene) - 1), units.across), -1),
      ...(spot ? [place(viewport, createSvg("circle", { class: "pointed", r: 5 }), spot)] : []),
    ];
    group.replaceChildren(...(isActive && vertices.length > 0 ? marks() : []));
  }

  onNumber(input("profile-width"), (typed) => {
    typedWidth = Math.max(typed || 0, 0);
    show();
  });
  onLayerChosen(show);
  onExport(page, "profile-csv", () => ({ of: "profile", vertices: sketch.vertices, width }));
  return {
    tap: (hit) => sketch.add(hit),
    draw(active) {
      isActive = active;
      show();
    },
  };
}
