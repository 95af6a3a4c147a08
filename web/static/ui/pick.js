import { copy } from "./copy.js";
import { listFacts, onClick, reveal, write } from "./dom.js";
import { count, rounded, scalar } from "./numbers.js";
import { addGroup, marker } from "./overlay.js";
import { AXES, AXIS_NAMES, anchorOf, axisDecimals, coordinateDecimals, holds } from "./scene.js";
import { NOTHING_THERE } from "./tools.js";
import { coordinateIn, unitsOf } from "./units.js";

/** @import { Hit, Scene } from "../protocol.js" */
/** @import { Fact } from "./dom.js" */
/** @import { Anchor, Page } from "./scene.js" */
/** @import { Tool } from "./tools.js" */

/** @type {(scene: Scene, hit: Hit) => Fact[]} */
function describe(scene, hit) {
  const layer = scene.layers.find(({ id }) => id === hit.layer);
  /** @type {Fact[]} */
  const facts = AXES.map((axis) => {
    const decimals = layer ? axisDecimals(layer, axis) : coordinateDecimals(scene);
    // Rounding first keeps the sign off a zero.
    return [
      AXIS_NAMES[axis].toUpperCase(),
      coordinateIn(rounded(hit.point[axis], decimals).toFixed(decimals), unitsOf(layer).axes[axis]),
    ];
  });
  facts.push(["Layer", layer?.label ?? ""]);
  if (layer?.kind === "mesh") facts.push(["Triangle", String(hit.triangle ?? 0)]);
  else if (hit.voxel) facts.push(["Voxel", hit.voxel.join(", ")]);
  if (hit.count) facts.push(["Points", count(hit.count)]);
  if (hit.rgb) facts.push(["RGB", hit.rgb.join(", ")]);
  for (const { name, value, label } of hit.attributes ?? []) {
    facts.push([name, label ? `${label} (${value})` : value === null ? "–" : scalar(value)]);
  }
  return facts;
}

/** @type {(page: Page) => Tool} */
export function pickTool({ connection, viewport }) {
  const group = addGroup("marks");
  /** @type {Hit | null} */
  let picked = null;
  /** @type {Anchor | undefined} */
  let anchor;
  /** @type {Fact[]} */
  let facts = [];

  /** @type {(hit: Hit | null, hint: string) => void} */
  function show(hit, hint) {
    picked = hit;
    anchor = hit && connection.scene ? anchorOf(connection.scene, hit) : undefined;
    facts = hit && connection.scene ? describe(connection.scene, hit) : [];
    write("pick-hint", hit ? "" : hint);
    listFacts("picked", facts);
    reveal("pick-copy", hit !== null);
  }

  const clear = () => show(null, "Click a point to read its coordinates and attributes.");
  clear();
  connection.on("scene", (scene) => {
    if (anchor && !holds(scene, anchor)) clear();
  });
  onClick("pick-copy", () =>
    copy(
      "Coordinates",
      facts
        .slice(0, 3)
        .map(([, value]) => value.split(/[ °]/)[0])
        .join(","),
    ),
  );
  return {
    tap: (hit) => show(hit, NOTHING_THERE),
    draw: (active) => group.replaceChildren(...(active && picked ? [marker(viewport, picked.point)] : [])),
  };
}
