// The form that runs an operation on a layer.

import { Disconnected } from "../connection.js";
import { button, create, element, offer, onClick, reveal, write } from "./dom.js";
import { createField } from "./form-fields.js";
import { settingsOf, withoutDashes } from "./form-settings.js";
import { chooseLayer, chosenLayer, onLayerChosen } from "./layer-choice.js";
import { complain, sentence } from "./notices.js";
import { readyLayers } from "./scene.js";

/** @import { Form, Layer, Requests } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

/** @typedef {(request: Requests["operate"]) => Promise<void>} Operate */

/**
 * Shows the operation that is running, whichever page has started it.
 * @param {Page} page
 */
function setUpProgress({ connection }) {
  const running = () => connection.scene?.layers.find(({ state, made }) => state === "loading" && made);
  connection.on("scene", () => {
    const layer = running();
    reveal("operate-running", Boolean(layer));
    reveal("operate-run", !layer);
    if (!layer) return;
    write("operate-stage", `${layer.label}: ${layer.made?.stage}`);
    const bar = element("operate-progress", HTMLProgressElement);
    if (layer.progress > 0) bar.value = layer.progress;
    else bar.removeAttribute("value");
  });
  onClick("operate-cancel", () => {
    const layer = running();
    return layer && connection.request("remove_layer", { layer: layer.id });
  });
}

/**
 * The further layers that an operation may take, such as the frames of a fusion.
 * @param {Layer[]} others
 */
function offerMore(others) {
  const list = element("operate-with");
  const signature = JSON.stringify(others.map(({ id, label }) => [id, label]));
  if (list.dataset.layers === signature) return;
  list.dataset.layers = signature;
  const boxes = others.map(({ id, label }) =>
    create(
      "label",
      { className: "heading" },
      `Also ${label}`,
      create("input", { type: "checkbox", value: String(id) }),
    ),
  );
  list.replaceChildren(...boxes);
}

/** @type {(page: Page) => Operate} */
export function setUpOperating(page) {
  const { connection } = page;
  const layerMenu = element("operate-layer", HTMLSelectElement);
  const menu = element("operation", HTMLSelectElement);
  /** @type {Map<string, {form: Form, controls: ReturnType<typeof createField>[]}>} Each keeps what was typed into it. */
  const forms = new Map();
  let isAsking = false;

  function suit() {
    const { scene } = connection;
    const [layer, layers] = [chosenLayer(scene), scene ? readyLayers(scene) : []];
    offer(
      layerMenu,
      layers.map(({ id, label }) => ({ value: String(id), text: label })),
    );
    layerMenu.value = String(layer?.id);
    const chosen = forms.get(menu.value);
    button("operate-run").disabled = !layer || !chosen || isAsking;
    reveal("operate-whole", Boolean(chosen && (layer?.filter || scene?.clip)));
    if (!layer || !chosen) return;
    const others = layers.filter(({ id }) => id !== layer.id);
    for (const control of chosen.controls) control.suit?.(layer, others);
    offerMore(chosen.form.takes_more ? others : []);
  }

  function showForm() {
    const { form, controls = [] } = forms.get(menu.value) ?? {};
    /** @param {boolean} usual */
    const rows = (usual) => controls.filter(({ field }) => field.usual === usual).map(({ row }) => row);
    write("operation-summary", form ? sentence(form.summary) : "");
    element("operate-usual").replaceChildren(...rows(true));
    element("operate-rest").replaceChildren(...rows(false));
    reveal("operate-more", rows(false).length > 0 || Boolean(form?.takes_more));
    write("operate-fault", "");
    suit();
  }

  /** @type {Operate} */
  async function operate(request) {
    write("operate-fault", "");
    isAsking = true;
    suit();
    try {
      await connection.request("operate", request);
      menu.value = ""; // The form makes way for the result, and keeps what was typed.
      showForm();
      element("result").scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (error instanceof Disconnected || !(error instanceof Error)) throw error;
      const message = withoutDashes(error.message, forms.get(request.operation)?.form.fields ?? []);
      const fault = element("operate-fault");
      fault.textContent = sentence(message);
      if (fault.checkVisibility()) fault.scrollIntoView({ block: "nearest" });
      else complain(message, "operate");
    } finally {
      isAsking = false;
      suit();
    }
  }

  connection.on("open", () => {
    if (connection.scene?.role === "presenter" && forms.size === 0) connection.send("forms", {});
  });
  connection.on("forms", (reply) => {
    for (const form of reply.forms) forms.set(form.name, { form, controls: form.fields.map(createField) });
    offer(menu, [{ value: "", text: "Choose one" }, ...[...forms.keys()].map((value) => ({ value, text: value }))]);
    showForm();
  });
  connection.on("scene", suit);
  onLayerChosen(suit);
  layerMenu.addEventListener("change", () => chooseLayer(Number(layerMenu.value)));
  menu.addEventListener("change", showForm);
  element("operate-form").addEventListener("submit", (event) => {
    event.preventDefault();
    const more = [...element("operate-with").querySelectorAll("input")].filter(({ checked }) => checked);
    return operate({
      operation: menu.value,
      layer: Number(layerMenu.value),
      with: more.map(({ value }) => Number(value)),
      options: forms.get(menu.value)?.controls.flatMap(({ field, read }) => settingsOf(field, read())) ?? [],
    });
  });
  setUpProgress(page);
  return operate;
}
