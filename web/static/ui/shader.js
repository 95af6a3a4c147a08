// The box whose WGSL colours a cloud as it is typed.

import { button, create, element, onClick, reveal, write } from "./dom.js";
import { FIRST_SHADER } from "./form-fields.js";
import { offsetOf } from "./form-settings.js";
import { chosenLayer, onLayerChosen } from "./layer-choice.js";
import { sentence } from "./notices.js";

/** @import { Fault, Layer } from "../protocol.js" */
/** @import { Operate } from "./operate.js" */
/** @import { Page } from "./scene.js" */

/** Half a word is not worth an error. */
const TYPING_PAUSE_MS = 150;

/** @param {Layer} layer */
const gettersOf = ({ attributes, colorings }) => [
  "position(i)",
  "local(i)",
  ...(colorings.includes("rgb") ? ["get_color(i)"] : []),
  ...attributes.map((name) => `get_${name === "normals" ? "normal" : name.replace(/[^\p{L}\p{Nd}]/gu, "_")}(i)`),
];

/** @type {(page: Page, operate: Operate) => void} */
export function setUpShader({ connection, viewport }, operate) {
  const box = element("shader", HTMLTextAreaElement);
  const layer = () => chosenLayer(connection.scene);
  /** @type {Partial<Fault> | null} */
  let fault = null;
  let [shownId, edits, timer] = [0, 0, 0];

  function showLines() {
    const numbers = box.value
      .split("\n")
      .map((_, i) => create("li", { ariaInvalid: String(i + 1 === fault?.line) }, `${i + 1}`));
    box.rows = numbers.length;
    element("shader-lines").replaceChildren(...numbers);
    box.ariaInvalid = String(Boolean(fault));
    const place = fault?.line ? `Line ${fault.line}, column ${fault.column}: ` : "";
    write("shader-fault", fault ? sentence(`${place}${fault.message}`) : "");
    reveal("shader-fault", Boolean(fault));
  }

  /** @param {string} shader Empty for the colours that the layer had before. */
  async function send(shader) {
    const edit = ++edits;
    const id = layer()?.id ?? 0;
    const reply = await connection.request("shade", { layer: id, shader }).catch((/** @type {Error} */ error) => error);
    if (edit !== edits) return;
    fault = reply instanceof Error ? { message: reply.message } : reply.type === "shaded" ? reply.fault : null;
    if (shader && !fault && viewport.picture !== "points") viewport.configure({ picture: "points" });
    showLines();
    element("shader-fault").scrollIntoView({ block: "nearest" });
  }

  function suit() {
    const chosen = layer();
    const isCloud = chosen?.kind === "cloud" && chosen.visible;
    box.disabled = button("shader-keep").disabled = button("shader-toggle").disabled = !isCloud;
    write("shader-toggle", chosen?.shader ? "Stop colouring" : "Colour");
    write("shader-help", isCloud ? `It may call ${gettersOf(chosen).join(", ")}.` : "Choose a cloud that is shown.");
    if (!chosen || chosen.id === shownId) return;
    clearTimeout(timer);
    [shownId, fault] = [chosen.id, null];
    edits++;
    box.value = chosen.shader || box.value;
    showLines();
  }

  box.value = FIRST_SHADER;
  showLines();
  connection.on("scene", suit);
  onLayerChosen(suit);
  box.addEventListener("input", () => {
    edits++;
    showLines();
    clearTimeout(timer);
    timer = setTimeout(() => send(box.value.trim() && box.value), TYPING_PAUSE_MS);
  });
  onClick("shader-toggle", () => {
    clearTimeout(timer);
    return send(layer()?.shader ? "" : box.value);
  });
  onClick("shader-keep", () =>
    operate({ operation: "compute", layer: layer()?.id ?? 0, options: [{ name: "shader", text: box.value }] }),
  );
  onClick("shader-fault", () => {
    const at = offsetOf(box.value, fault?.line ?? 1, fault?.column ?? 1);
    box.focus();
    box.setSelectionRange(at, at);
  });
}
