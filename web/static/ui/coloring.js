import { center } from "../view/box.js";
import { length, sub } from "../view/vec.js";
import { create, element, fill, offer, onNumber } from "./dom.js";
import { changedLayer, changesAll, chosenLayer, onLayerChosen } from "./layer-choice.js";
import { decimalsFor, rounded } from "./numbers.js";
import { LiveValue } from "./pace.js";
import { shownLayers } from "./scene.js";
import { unitsOf } from "./units.js";

/** @import { Layer, Legend, Range, Scene } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

const COLORING_NAMES = new Map([
  ["auto", "Automatic"],
  ["rgb", "RGB"],
  ["height", "Height"],
  ["density", "Density"],
  ["intensity", "Intensity"],
  ["classification", "Class"],
  ["wgsl:", "Your function"],
]);

/** @param {string} coloring */
const nameOf = (coloring) => COLORING_NAMES.get(coloring) ?? coloring;

/** @type {(tag: "i" | "div", className: string, background: string) => HTMLElement} */
function swatch(tag, className, background) {
  const made = create(tag, { className });
  made.style.background = background;
  return made;
}

/** @typedef {(range: Range | null) => unknown} SetRange Null leaves it to the data. */

/**
 * An end past which there are values is marked. Given setRange, the ends can be typed.
 * @type {(legend: Legend, isSet: boolean, setRange?: SetRange) => HTMLElement[]}
 */
function drawRamp({ ramp = [], min = 0, max = 0, low = min, high = max }, isSet, setRange) {
  const decimals = decimalsFor((max - min) / 1e4);
  /** @param {number} value */
  const tidy = (value) => rounded(value, decimals);
  /** @type {(value: number, ariaLabel: string, rangeWith: (end: number) => Range) => HTMLElement} */
  const end = (value, ariaLabel, rangeWith) => {
    const field = create("input", {
      type: "number",
      step: "any",
      value: String(tidy(value)),
      ariaLabel,
      disabled: !setRange,
    });
    onNumber(field, async (typed) => {
      try {
        await setRange?.(Number.isNaN(typed) ? null : rangeWith(typed));
      } finally {
        fill(field, tidy(value)); // A range that is granted has a new field.
      }
    });
    return field;
  };
  const [below, above] = [tidy(low) < tidy(min), tidy(high) > tidy(max)];
  const ends = [
    below ? "≤" : "",
    end(min, "Low end of the colours", (typed) => [typed, max]),
    above ? "≥" : "",
    end(max, "High end of the colours", (typed) => [min, typed]),
  ];
  const parts = [
    swatch("div", "ramp", `linear-gradient(to right, ${ramp.join()})`),
    create("div", { className: "heading ends" }, ...ends),
  ];
  if (!below && !above && !isSet) return parts;
  const data = create("div", { className: "heading data" }, create("span", {}, `Data: ${tidy(low)} to ${tidy(high)}`));
  const [title, onclick] = isSet
    ? ["Leave the range to the data", () => setRange?.(null)]
    : ["Spread the colours over all the data", () => setRange?.([low, high])];
  if (setRange) data.append(create("button", { className: "link", title, onclick }, isSet ? "Auto" : "All"));
  return [...parts, data];
}

/** @type {(legend: Legend, symbol: string, isSet: boolean, setRange?: SetRange) => HTMLElement[]} */
function drawLegend(legend, symbol, isSet, setRange) {
  const { title, classes } = legend;
  const caption = create("figcaption", {}, nameOf(title), symbol && ` (${symbol})`);
  if (classes) {
    const rows = classes.map(({ value, name, color }) =>
      create(
        "li",
        { className: "row" },
        swatch("i", "", color),
        create("span", { className: "grow" }, name),
        create("small", {}, String(value)),
      ),
    );
    return [caption, create("ul", { tabIndex: 0 }, ...rows)];
  }
  return [caption, ...drawRamp(legend, isSet, setRange)];
}

/**
 * The layer whose legend shows: the chosen one, or else the nearest to it that has any.
 * @type {(scene: Scene | undefined) => Layer | undefined}
 */
function legendLayer(scene) {
  const chosen = chosenLayer(scene);
  if (!scene || !chosen || chosen.legend) return chosen;
  /** @param {Layer} layer */
  const away = ({ bulk }) => length(sub(center(bulk), center(chosen.bulk)));
  return scene.layers.filter(({ legend }) => legend).sort((a, b) => away(a) - away(b))[0];
}

/**
 * The menu of colourings, and the legend of whatever colours the picture.
 * @param {Page} page
 */
export function setUpColoring({ connection, viewport }) {
  const menu = element("color", HTMLSelectElement);
  const figure = element("legend");
  const subject = () => (changesAll(connection.scene) ? connection.scene : chosenLayer(connection.scene));
  /** @type {number | undefined} The layer that the menu was last changed for. */
  let target;
  const color = new LiveValue({
    read: () => subject()?.color || "auto",
    send: (by) => connection.request("color", { by, layer: target }),
    show: () => {
      menu.value = color.value;
    },
  });

  let drawn = "";
  const showLegend = () => {
    const { mode } = viewport;
    const { scene } = connection;
    const cast = viewport.stats.cast;
    const layer = mode === "shaded" ? legendLayer(scene) : undefined;
    let legend = layer?.legend;
    if (mode === "depth" && cast?.mode === "depth" && cast.far) {
      legend = { title: "Depth", min: cast.near, max: cast.far, ramp: cast.ramp };
    }
    /** @param {Layer} other */
    const differs = (other) => JSON.stringify(other.legend) !== JSON.stringify(legend);
    const whose = layer && scene && shownLayers(scene).some(differs) ? layer.label : "";
    const units = unitsOf(layer ?? chosenLayer(scene), layer?.up);
    const isHeight = layer?.color === "auto" || layer?.color === "height";
    const symbol = mode === "depth" ? units.across : isHeight ? units.height : "";
    const wanted = JSON.stringify([legend, symbol, whose, layer?.id, layer?.color, layer?.range]);
    if (wanted === drawn || figure.querySelector("[data-typing]")) return;
    drawn = wanted;
    /** @type {SetRange} */
    const setRange = (range) =>
      connection.request("color", { by: layer?.color ?? "", range, layer: whose ? layer?.id : sharers(layer) });
    const parts = legend
      ? drawLegend(legend, symbol, Boolean(layer?.range), layer && scene?.role !== "guest" ? setRange : undefined)
      : [];
    figure.hidden = !legend;
    figure.replaceChildren(...(whose ? [create("small", { className: "whose" }, whose)] : []), ...parts);
  };

  /**
   * A legend that stands for every layer sets the range of them all.
   * @param {Layer | undefined} layer
   */
  const sharers = (layer) =>
    connection.scene?.layers.every(({ legend }) => legend) && connection.scene.layers.length > 1
      ? undefined
      : layer?.id;

  const show = () => {
    const colorings = new Set(["auto", ...(subject()?.colorings ?? []), color.value]);
    offer(
      menu,
      [...colorings].map((value) => ({ value, text: nameOf(value) })),
    );
    menu.value = color.value;
    // The other modes of a hit map have colours of their own.
    menu.disabled = !chosenLayer(connection.scene) || viewport.mode !== "shaded";
    showLegend();
  };
  connection.on("scene", show);
  onLayerChosen(show);
  viewport.addEventListener("stats", showLegend);
  viewport.addEventListener("settings", show);
  menu.addEventListener("change", () => {
    target = changedLayer(connection.scene);
    color.value = menu.value;
  });
}
