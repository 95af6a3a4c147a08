import { create, element, offer } from "./dom.js";
import { decimalsFor, rounded } from "./numbers.js";
import { LiveValue } from "./pace.js";

/** @import { Legend } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

const COLORING_NAMES = new Map([
  ["auto", "Automatic"],
  ["rgb", "RGB"],
  ["height", "Height"],
  ["density", "Density"],
  ["intensity", "Intensity"],
  ["classification", "Class"],
]);

/** @param {string} coloring */
const nameOf = (coloring) => COLORING_NAMES.get(coloring) ?? coloring;

/** @type {(tag: "i" | "div", className: string, background: string) => HTMLElement} */
function swatch(tag, className, background) {
  const made = create(tag, { className });
  made.style.background = background;
  return made;
}

/** @type {(legend: Legend) => HTMLElement[]} */
function drawLegend({ title, classes, ramp = [], min = 0, max = 0 }) {
  const caption = create("figcaption", {}, nameOf(title));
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
  const ends = [min, max].map((end) => create("span", {}, String(rounded(end, decimalsFor((max - min) / 100)))));
  return [
    caption,
    swatch("div", "ramp", `linear-gradient(to right, ${ramp.join()})`),
    create("div", { className: "heading" }, ...ends),
  ];
}

/**
 * The menu of colourings, and the legend of whatever colours the picture.
 * @param {Page} page
 */
export function setUpColoring({ connection, viewport }) {
  const menu = element("color", HTMLSelectElement);
  const figure = element("legend");
  const color = new LiveValue({
    read: () => connection.scene?.color || "auto",
    send: (by) => connection.request("color", { by }),
    show: () => {
      menu.value = color.value;
    },
  });

  let drawn = "";
  const showLegend = () => {
    const { mode } = viewport;
    const cast = viewport.stats.cast;
    let legend = connection.scene?.model ? connection.scene.legend : null;
    if (mode !== "shaded") {
      legend =
        mode === "depth" && cast?.mode === "depth" && cast.far
          ? { title: "Depth", min: cast.near, max: cast.far, ramp: cast.ramp }
          : null;
    }
    const wanted = JSON.stringify(legend);
    if (wanted === drawn) return;
    drawn = wanted;
    figure.hidden = !legend;
    figure.replaceChildren(...(legend ? drawLegend(legend) : []));
  };

  connection.on("scene", (scene) => {
    const colorings = new Set(["auto", ...scene.colorings, color.value]);
    offer(
      menu,
      [...colorings].map((value) => ({ value, text: nameOf(value) })),
    );
    menu.value = color.value;
    menu.disabled = scene.model === 0;
    showLegend();
  });
  viewport.addEventListener("stats", showLegend);
  viewport.addEventListener("settings", showLegend);
  menu.addEventListener("change", () => {
    color.value = menu.value;
  });
}
