import { element, fill, input, listFacts, onNumber, reveal, write } from "./dom.js";
import { chosenLayer, onLayerChosen } from "./layer-choice.js";
import { decimalsFor } from "./numbers.js";
import { addGroup, lines } from "./overlay.js";
import { crossesItself, legsOf, planArea, planLength } from "./plan.js";
import { LiveReading } from "./reading.js";
import { shownLayers } from "./scene.js";
import { Sketch } from "./sketch.js";
import { amountIn, unitsOf } from "./units.js";

/** @import { Layer, Vec3, Volume } from "../protocol.js" */
/** @import { Fact } from "./dom.js" */
/** @import { Page } from "./scene.js" */
/** @import { Tool } from "./tools.js" */

/**
 * Five digits of `largest`, as `voxcast volume` prints them.
 * @type {(value: number, symbol: string, power: "" | "²" | "³", largest?: number) => string}
 */
function amount(value, symbol, power, largest = Math.abs(value)) {
  const maximumFractionDigits = Math.min(9, decimalsFor(largest / 1e4));
  return amountIn(value.toLocaleString("en", { maximumFractionDigits, signDisplay: "negative" }), symbol, power);
}

/** @type {(volume: Volume, symbol: string) => Fact[]} */
function describeVolume({ above, below, missing_area }, symbol) {
  /** @type {Fact[]} */
  const facts = [
    ["Above the base", amount(above, symbol, "³", above + below)],
    ["Below it", amount(below, symbol, "³", above + below)],
    ["Net", amount(above - below, symbol, "³", above + below)],
  ];
  return missing_area > 0 ? [...facts, ["Without data", amount(missing_area, symbol, "²")]] : facts;
}

/**
 * Says why an outline has no area to give, if it has none.
 * @type {(outline: Vec3[], up: Vec3, layer: Layer | undefined) => string}
 */
function objection(outline, up, layer) {
  if (outline.length < 3) return "Click three points or more around the area.";
  if (unitsOf(layer).areDegrees) return "The layer is in degrees, which give no area. Reproject it to metres.";
  return crossesItself(outline, up) ? "The outline crosses itself. Go on around the area, or drag a point." : "";
}

/** @type {Sketch} */
let sketch;

/** The outline as it is drawn now. */
export const drawnOutline = () => sketch.vertices;

/**
 * The area within a drawn outline, and the volume between the chosen layer and a level.
 * @type {(page: Page) => Tool}
 */
export function volumeTool(page) {
  const { connection, viewport } = page;
  const group = addGroup("marks");
  sketch = new Sketch(page, "volume", show);
  const reading = new LiveReading(connection, "volume", show);
  let isActive = false;
  /** @type {{base?: number, size?: number}} The server chooses what is not typed. */
  let typed = {};
  let listed = "";

  function show() {
    const { scene } = connection;
    if (!scene) return;
    const { vertices } = sketch;
    const layer = chosenLayer(scene);
    const units = unitsOf(layer, scene.up);
    const problem = objection(vertices, scene.up, layer);
    const hasVolume = !problem && layer?.kind === "cloud";
    if (vertices.length === 0) typed = {};
    reading.want(isActive && hasVolume ? { layer: layer.id, vertices, ...typed } : undefined);
    const volume = reading.answer?.type === "volume" ? reading.answer : undefined;

    /** @type {Fact[]} */
    const plan = [
      ["Area", amount(planArea(vertices, scene.up), units.across, "²")],
      ["Perimeter", amount(planLength(legsOf(vertices, true), scene.up), units.across, "")],
    ];
    const facts = problem || !isActive ? [] : [...(volume ? describeVolume(volume, units.across) : []), ...plan];
    if (JSON.stringify(facts) !== listed) listFacts("volumes", facts);
    listed = JSON.stringify(facts);
    element("volumes").ariaBusy = String(reading.isAwaited);
    const whose = shownLayers(scene).length > 1 ? ` of ${layer?.label}` : "";
    const basis = volume?.used_ground
      ? `From the ground points${whose} alone (class 2).`
      : `From all points${whose} that are shown.`;
    write(
      "volume-hint",
      problem || reading.problem || (volume ? basis : hasVolume ? "Measuring…" : "A volume needs a cloud."),
    );
    reveal("volume-fields", hasVolume);
    fill(input("volume-base"), typed.base ?? volume?.base ?? "");
    fill(input("volume-size"), typed.size ?? volume?.cell_size ?? "");
    write("volume-base-unit", units.height);
    write("volume-size-unit", units.across);

    sketch.draw(isActive);
    group.replaceChildren(...(isActive && vertices.length > 1 ? [lines(viewport, legsOf(vertices, true))] : []));
  }

  for (const key of /** @type {const} */ (["base", "size"])) {
    onNumber(input(`volume-${key}`), (value) => {
      typed = { ...typed, [key]: Number.isNaN(value) || (key === "size" && value <= 0) ? undefined : value };
      show();
    });
  }
  onLayerChosen(show);
  return {
    tap: (hit) => sketch.add(hit),
    draw(active) {
      isActive = active;
      show();
    },
  };
}
