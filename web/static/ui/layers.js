import { create, element, iconButton, removeButton, setIcon } from "./dom.js";
import { chooseLayer, chosenLayer, onLayerChosen } from "./layer-choice.js";
import { complain, offerUndo, sentence, withdraw } from "./notices.js";
import { exactly, significant } from "./numbers.js";
import { coordinateIn, unitsOf } from "./units.js";

/** @import { Layer } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

/**
 * Says what is under way or wrong, if anything is.
 * @param {Layer} layer
 */
function describeState({ state, error, progress, indexing, made }) {
  if (state === "failed") return sentence(error ?? "");
  const percent = `${Math.floor(100 * (indexing ?? progress))}%`;
  if (state === "loading") return `${made?.stage ?? "Loading"}, ${percent}`;
  return indexing === null ? "" : `Sharpening, ${percent}`;
}

/** @param {Layer} layer */
function describeData(layer) {
  const { state, sampled, kind, points, triangles, voxels, size, filter } = layer;
  if (state !== "ready") return "";
  if (kind === "mesh") return exactly(triangles, "triangle");
  const parts = kind === "cloud" ? [exactly(points, "point")] : ["Saved grid"];
  const edge = coordinateIn(String(significant(size, 6)), unitsOf(layer).across);
  if (voxels > 0) parts.push(`${exactly(voxels, "voxel")} of size\u00a0${edge}`);
  if (sampled && voxels > 0) parts.push("voxels from a sample");
  if (filter) parts.push("filtered");
  return parts.join(" · ");
}

/**
 * The name, a line of detail and the progress bar of a layer or an upload.
 * @type {(name: string, tag?: "div" | "button") => {about: HTMLElement, detail: HTMLElement, progress: HTMLProgressElement}}
 */
export function createAbout(name, tag = "div") {
  const detail = create("small");
  const progress = create("progress", { value: 0, ariaLabel: `Progress of ${name}` });
  return {
    detail,
    progress,
    about: create(tag, { className: "about" }, create("b", { title: name }, name), detail, progress),
  };
}

/** @type {(page: Page, layer: Layer) => Promise<void>} */
async function removeLayer({ connection }, { id, label, state }) {
  const instance = connection.scene?.instance;
  await connection.request("remove_layer", { layer: id, keep: true });
  if (state !== "ready") return;
  offerUndo(`${label} removed.`, () => {
    if (connection.scene?.instance === instance) return connection.request("restore_layer", { layer: id });
    return complain(`The viewer was started again since. Open ${label} again.`);
  });
}

/** @type {(page: Page, layer: Layer, topic: string) => {row: HTMLElement, update: (layer: Layer) => void}} */
function createRow(page, layer, topic) {
  const { connection, viewport } = page;
  const { id, label } = layer;
  const { about, detail, progress } = createAbout(label, "button");
  const facts = create("small", { className: "facts" });
  const notes = create("small", { className: "facts odd" });
  const frame = iconButton("frame", `Frame ${label}`, () => {
    chooseLayer(id);
    viewport.frameLayer(layer);
  });
  const eye = iconButton("eye", "Show or hide", () =>
    connection.request("show_layer", { layer: id, visible: !layer.visible }),
  );
  const remove = removeButton("Remove", () => removeLayer(page, layer));
  frame.classList.add("frame");
  eye.classList.add("presenter", "visibility");
  remove.classList.add("presenter");
  const row = create("li", {}, about, frame, eye, remove, facts, notes);
  for (const part of [about, facts]) part.addEventListener("click", () => layer.state === "ready" && chooseLayer(id));
  /** @param {Layer} next */
  const update = (next) => {
    layer = next;
    // The row may be out of sight.
    const news = layer.state === "failed" ? layer.error : layer.notes.join("; ");
    if (news && layer.state !== row.dataset.state && connection.scene?.role !== "guest") complain(news, topic);
    row.dataset.state = layer.state;
    row.dataset.visible = String(layer.visible);
    row.ariaCurrent = String(chosenLayer(connection.scene)?.id === id);
    detail.textContent = describeState(layer);
    facts.textContent = describeData(layer);
    notes.textContent = layer.notes.map(sentence).join("\n");
    progress.hidden = layer.state !== "loading" && layer.indexing === null;
    progress.value = layer.indexing ?? layer.progress;
    frame.hidden = eye.hidden = layer.state !== "ready";
    frame.disabled = !layer.visible || layer.points === 0;
    setIcon(eye, layer.visible ? "eye" : "hidden");
    eye.title = eye.ariaLabel = `${layer.visible ? "Hide" : "Show"} ${label}`;
    remove.title = remove.ariaLabel = `${layer.state === "loading" ? "Cancel" : "Remove"} ${label}`;
  };
  return { row, update };
}

/**
 * Rows are updated in place, so that progress never takes a button from under the pointer.
 * @param {Page} page
 */
export function setUpLayers(page) {
  const list = element("layers");
  /** @type {Map<string, ReturnType<typeof createRow>>} */
  const rows = new Map();
  const show = () => {
    const { scene } = page.connection;
    if (!scene) return;
    const layers = new Map(scene.layers.map((layer) => [`${scene.instance} ${layer.id}`, layer]));
    for (const [topic, { row }] of rows) {
      if (layers.has(topic)) continue;
      row.remove();
      rows.delete(topic);
      withdraw(topic);
    }
    for (const [place, [topic, layer]] of [...layers].entries()) {
      const entry = rows.get(topic) ?? createRow(page, layer, topic);
      if (!rows.has(topic)) list.insertBefore(entry.row, list.children[place] ?? null);
      rows.set(topic, entry);
      entry.update(layer);
    }
  };
  page.connection.on("scene", show);
  onLayerChosen(show);
}
