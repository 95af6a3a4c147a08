import { create, element, fill, offer, onClick, onNumber, removeButton, reveal, write } from "./dom.js";
import { chosenLayer, onLayerChosen } from "./layer-choice.js";
import { count, scalar } from "./numbers.js";
import { LiveValue } from "./pace.js";
import { AXIS_NAMES } from "./scene.js";
import { unitsOf } from "./units.js";

/** @import { Filter, Filterable, Layer, ValueRange } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

/** @type {Filter} */
const NONE = { hide: [], ranges: [] };

/** @typedef {{row: HTMLElement, update: (filter: Filter) => void}} Row */

/** @type {(filter: LiveValue<Filter>, about: Filterable["classes"][number]) => Row} */
function classRow(filter, { value, name, points }) {
  const box = create("input", { type: "checkbox", value: String(value) });
  box.onchange = () => {
    const others = filter.value.hide.filter((hidden) => hidden !== value);
    filter.value = { ...filter.value, hide: box.checked ? others : [...others, value] };
  };
  const title = create("span", { className: "grow" }, name ? `${name} (${value})` : `Class ${value}`);
  return {
    row: create("label", { className: "row" }, title, create("small", {}, points ? count(points) : ""), box),
    update({ hide }) {
      box.checked = !hide.includes(value);
    },
  };
}

/**
 * An empty field is an open end, and shows the data's.
 * @type {(filter: LiveValue<Filter>, data: ValueRange, symbol: string) => Row}
 */
function rangeRow(filter, data, symbol) {
  const { of } = data;
  /** @param {(range: ValueRange) => ValueRange[]} change */
  const edit = (change) => {
    filter.value = {
      ...filter.value,
      ranges: filter.value.ranges.flatMap((range) => (range.of === of ? change(range) : [range])),
    };
  };
  /** @type {(end: "min" | "max", word: string) => HTMLInputElement} */
  const field = (end, word) => {
    const placeholder = data[end] === null ? word : scalar(data[end]);
    const made = create("input", {
      type: "number",
      step: "any",
      className: end,
      placeholder,
      ariaLabel: `${word} ${of}`,
    });
    onNumber(made, (typed) => edit((range) => [{ ...range, [end]: Number.isNaN(typed) ? null : typed }]));
    return made;
  };
  const [min, max] = [field("min", "Lowest"), field("max", "Highest")];
  const remove = removeButton(`Remove the range of ${of}`, () => edit(() => []));
  const title = create("small", {}, symbol ? `${of} (${symbol})` : of);
  return {
    row: create("div", {}, title, create("div", { className: "row" }, min, "to", max, remove)),
    update({ ranges }) {
      const range = ranges.find((other) => other.of === of);
      fill(min, range?.min ?? "");
      fill(max, range?.max ?? "");
    },
  };
}

/**
 * The chosen layer's classes and ranges.
 * @param {Page} page
 */
export function setUpFilter({ connection }) {
  const fold = element("filter", HTMLDetailsElement);
  const menu = element("filter-add", HTMLSelectElement);
  /** @type {Filterable | undefined} */
  let choices;
  /** @type {Row[]} */
  let rows = [];
  let [asked, listed] = ["", ""];
  /** @type {LiveValue<Filter>} */
  const filter = new LiveValue({
    read: () => chosenLayer(connection.scene)?.filter ?? NONE,
    send: (value) => connection.request("filter", { layer: choices?.layer ?? 0, filter: value }),
    show,
  });

  /** @param {Layer} layer */
  async function ask({ id, points, indexing }) {
    const wanted = JSON.stringify([connection.scene?.instance, id, points, indexing === null]);
    if (wanted === asked || !connection.open) return;
    asked = wanted;
    const reply = await connection.request("filterable", { layer: id });
    if (reply.type === "filterable" && wanted === asked) choices = reply;
    show();
  }

  function show() {
    const layer = chosenLayer(connection.scene);
    fold.hidden = layer?.kind !== "cloud";
    write("filter-state", layer?.filter ? "On" : "");
    if (!layer || fold.hidden || !fold.open) return;
    void ask(layer);
    const { classes = [], ranges = [] } = choices?.layer === layer.id ? choices : {};
    const used = filter.value.ranges.map(({ of }) => of);
    if (JSON.stringify([classes, ranges, used]) !== listed) {
      listed = JSON.stringify([classes, ranges, used]);
      const { axes } = unitsOf(layer);
      const boxes = classes.map((about) => classRow(filter, about));
      const fields = used
        .flatMap((name) => ranges.filter(({ of }) => of === name))
        .map((data) => rangeRow(filter, data, axes.find((_, axis) => AXIS_NAMES[axis] === data.of) ?? ""));
      element("filter-classes").replaceChildren(...boxes.map(({ row }) => row));
      element("filter-ranges").replaceChildren(...fields.map(({ row }) => row));
      rows = [...boxes, ...fields];
    }
    for (const { update } of rows) update(filter.value);
    const unused = ranges.filter(({ of }) => !used.includes(of)).map(({ of }) => ({ value: `of ${of}`, text: of }));
    offer(menu, [{ value: "", text: "Add a range of…" }, ...unused]);
    menu.disabled = unused.length === 0;
    reveal("filter-classes", classes.length > 0);
    reveal("filter-ranges", used.length > 0);
    reveal("filter-clear", filter.value.hide.length + used.length > 0);
  }

  menu.addEventListener("change", () => {
    const of = menu.value.slice("of ".length);
    menu.value = "";
    filter.value = { ...filter.value, ranges: [...filter.value.ranges, { of, min: null, max: null }] };
  });
  onClick("filter-clear", () => {
    filter.value = NONE;
  });
  fold.addEventListener("toggle", show);
  connection.on("scene", show);
  onLayerChosen(show);
}
