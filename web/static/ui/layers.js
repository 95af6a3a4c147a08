import { create, element, iconButton, setIcon } from "./dom.js";
import { complain, sentence } from "./notices.js";
import { counted } from "./numbers.js";

/** @import { Connection } from "../connection.js" */
/** @import { Layer } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

/** @param {Layer} layer */
function describe({ state, error, progress, reread, streamed, file_changed, kind, points, triangles, voxels }) {
  if (state === "failed") return sentence(error ?? "");
  const percent = `${Math.floor(100 * (reread ?? progress))}%`;
  if (state === "loading") return `${reread === null ? "Loading" : "Voxelizing"}, ${percent}`;
  if (reread !== null) return `Reading again, ${percent}`;
  if (file_changed) return "Its file has changed. Open it again.";
  if (kind === "mesh") return counted(triangles, "triangle");
  const parts = kind === "cloud" ? [counted(points, "point")] : ["Saved grid"];
  if (voxels > 0) parts.push(counted(voxels, "voxel"));
  if (streamed) parts.push("streamed");
  return parts.join(" · ");
}

/**
 * The name, a line of detail and the progress bar of a layer or an upload.
 * @param {string} name
 */
export function createAbout(name) {
  const detail = create("small");
  const progress = create("progress", { value: 0, ariaLabel: `Progress of ${name}` });
  return {
    detail,
    progress,
    about: create("div", { className: "about" }, create("b", { title: name }, name), detail, progress),
  };
}

/** @type {(connection: Connection, layer: Layer) => {row: HTMLElement, update: (layer: Layer) => void}} */
function createRow(connection, { id, name }) {
  const { about, detail, progress } = createAbout(name);
  const eye = iconButton("eye", "Show or hide", () =>
    connection.request("show_layer", { layer: id, visible: row.dataset.visible !== "true" }),
  );
  const remove = iconButton("close", "Remove", () => connection.request("remove_layer", { layer: id }));
  eye.classList.add("presenter", "visibility");
  remove.classList.add("presenter", "remove");
  const row = create("li", {}, about, eye, remove);
  /** @param {Layer} layer */
  const update = (layer) => {
    const watched = row.dataset.state === "loading";
    // On a phone the list may be out of sight.
    if (layer.state === "failed" && watched && !row.checkVisibility()) complain(layer.error);
    row.dataset.state = layer.state;
    row.dataset.visible = String(layer.visible);
    detail.textContent = describe(layer);
    progress.hidden = layer.state !== "loading" && layer.reread === null;
    progress.value = layer.reread ?? layer.progress;
    eye.hidden = layer.state !== "ready";
    setIcon(eye, layer.visible ? "eye" : "hidden");
    eye.title = eye.ariaLabel = `${layer.visible ? "Hide" : "Show"} ${name}`;
    remove.title = remove.ariaLabel = `${layer.state === "loading" ? "Cancel" : "Remove"} ${name}`;
  };
  row.dataset.state = "loading";
  return { row, update };
}

/**
 * Rows are updated in place, so that progress never takes a button from under the pointer.
 * @param {Page} page
 */
export function setUpLayers({ connection }) {
  /** @type {Map<string, ReturnType<typeof createRow>>} */
  let rows = new Map();
  connection.on("scene", (scene) => {
    const previous = rows;
    rows = new Map();
    for (const layer of scene.layers) {
      const key = `${scene.instance} ${layer.id}`;
      const entry = previous.get(key) ?? createRow(connection, layer);
      if (!previous.delete(key)) element("layers").append(entry.row);
      entry.update(layer);
      rows.set(key, entry);
    }
    for (const { row } of previous.values()) row.remove();
  });
}
