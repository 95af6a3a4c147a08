// The controls of an operation's form, one for each kind of option.

import { create, offer } from "./dom.js";
import { sentence, tell } from "./notices.js";
import { drawnOutline } from "./volume.js";

/** @import { Field, Layer } from "../protocol.js" */
/** @import { Entry } from "./form-settings.js" */

/**
 * @typedef {object} Control
 * @property {HTMLElement[]} parts The first is the one that is labelled.
 * @property {() => Entry} read
 * @property {(layer: Layer, others: Layer[]) => void} [suit] Is told the layer that the operation runs on.
 */

export const FIRST_SHADER = "fn compute(i: u32) -> f32 {\n  return local(i).z;\n}\n";

/** Typed data: what to type, in place of the command's words about a file, and an example. */
const TYPED = new Map([
  ["matrix", ["Type 4 rows of 4 numbers.", "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1"]],
  ["polygon", ["Type x and y of each corner, one to a line.", "0 0\n10 0\n10 10"]],
  ["poses", ["Type a line for each layer: the first 3 rows of its pose.", "1 0 0 0  0 1 0 0  0 0 1 0"]],
  ["wgsl", ["A function of a point, which may call position(i), local(i) and get_NAME(i).", FIRST_SHADER]],
]);

/** @param {{value: string}} box */
function outlineButton(box) {
  const onclick = () => {
    const outline = drawnOutline();
    if (outline.length < 3) return tell("Draw an outline first, with Volume under More.");
    box.value = outline.map(([x, y]) => `${x} ${y}`).join("\n");
  };
  return create("button", { id: "use-outline", className: "wide", type: "button", onclick }, "Use the drawn outline");
}

/** @type {(field: Field) => Control} */
function textControl({ name, kind, value, repeats, required }) {
  const example = TYPED.get(kind)?.[1];
  const box =
    example || repeats
      ? create("textarea", { className: "code", rows: example ? 4 : 2, wrap: "off", placeholder: example ?? value })
      : create("input", { type: "text", placeholder: value.length > 1 ? value : "", autocomplete: "off" });
  Object.assign(box, { required, spellcheck: false, autocapitalize: "off", value: kind === "wgsl" ? example : "" });
  let suggested = "";
  return {
    parts: kind === "polygon" ? [box, outlineButton(box)] : [box],
    read: () => ({ text: box.value }),
    suit({ sizes, size }) {
      if (name !== "size" || !required || box.value !== suggested) return;
      const fitting = sizes.initial || size;
      box.value = suggested = fitting > 0 ? String(Number(fitting.toPrecision(2))) : "";
    },
  };
}

/** @type {(field: Field) => Control} */
function layerControl({ kind, required }) {
  const takesNumber = kind === "data_or_number";
  const menu = create("select", { required: required && !takesNumber });
  const number = create("input", { type: "number", step: "any", ariaLabel: "Height", required });
  const show = () => {
    number.hidden = number.disabled = menu.value !== "";
  };
  menu.addEventListener("change", show);
  return {
    parts: takesNumber ? [menu, number] : [menu],
    read: () => ({ layer: Number(menu.value), text: number.value }),
    suit(_, others) {
      const none = {
        value: "",
        text: takesNumber ? "A height" : others.length > 0 ? "Choose a layer" : "Add a file first",
      };
      offer(menu, [none, ...others.map(({ id, label }) => ({ value: String(id), text: label }))]);
      show();
    },
  };
}

/** @type {(field: Field) => Control} */
function controlOf(field) {
  if (field.kind === "switch") {
    const box = create("input", { type: "checkbox" });
    return { parts: [box], read: () => ({ text: box.checked ? "true" : "" }) };
  }
  if (field.kind === "word") {
    const words = [...(field.required ? [] : [""]), ...(field.choices ?? [])];
    const menu = create("select", {}, ...words.map((value) => create("option", { value }, value || "Default")));
    return { parts: [menu], read: () => ({ text: menu.value }) };
  }
  return field.kind.startsWith("data") ? layerControl(field) : textControl(field);
}

/** @param {Field} field */
function helpOf({ kind, help, repeats }) {
  if (kind === "data") return sentence(help.replace(/\bFILE\b.*|\bTARGET\b.*/, "another layer"));
  if (kind === "data_or_number") return "A height, or another layer.";
  if (kind === "word") return sentence(help.replace(/, or a file .*/, ""));
  return TYPED.get(kind)?.[0] ?? `${sentence(help)}${repeats ? " Give one to a line." : ""}`;
}

/** @type {(field: Field) => Control & {field: Field, row: HTMLElement}} */
export function createField(field) {
  const control = controlOf(field);
  const id = `option-${field.name}`;
  const help = create("small", { id: `${id}-help` }, helpOf(field));
  control.parts[0]?.setAttribute("id", id);
  control.parts[0]?.setAttribute("aria-describedby", help.id);
  const row = create(
    "div",
    { className: "option" },
    create("label", { htmlFor: id }, field.name),
    ...control.parts,
    help,
  );
  return { ...control, field, row };
}
