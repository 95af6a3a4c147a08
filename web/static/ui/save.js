import { copyCommand } from "./copy.js";
import { button, chosen, download, element, offer, onClick, reveal } from "./dom.js";
import { paintMarks } from "./overlay.js";
import { paintPlates } from "./paint-plates.js";
import { dataName, fileName, shownLayers } from "./scene.js";

/** @import { Viewport } from "../view/viewport.js" */
/** @import { Page } from "./scene.js" */

/** How long a screenshot waits for the picture to sharpen, which it never finishes while a tour plays or a file loads. */
const SHARPENING_MS = 2000;

/** @param {Viewport} viewport */
async function screenshot(viewport) {
  const { camera } = viewport;
  const deadline = performance.now() + SHARPENING_MS;
  while (!viewport.stats.settled && viewport.camera === camera && performance.now() < deadline) {
    await new Promise(requestAnimationFrame);
  }
  const picture = viewport.snapshot();
  paintPlates(picture, [element("legend"), element("scale")], picture.canvas.width / viewport.camera.width);
  paintMarks(picture);
  return picture.canvas.convertToBlob();
}

/**
 * Fetches first, since a link would save a refusal as if it were the file.
 * @type {(route: string, query: Record<string, string>) => Promise<Blob>}
 */
export async function fetchFile(route, query) {
  const response = await fetch(`${route}?${new URLSearchParams(query)}`).catch(() => {
    throw new Error("Nothing was saved, because Voxcast does not answer. Check that it still runs.");
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.blob();
}

/**
 * Makes a button save a file, and rest until that is done.
 * @type {(id: string, name: () => string, content: () => Promise<Blob>) => void}
 */
function onSave(id, name, content) {
  onClick(id, async () => {
    const saved = name();
    button(id).disabled = true;
    try {
      download(await content(), saved);
    } finally {
      button(id).disabled = false;
    }
  });
}

/** @param {Page} page */
export function setUpSaving(page) {
  const { connection, viewport } = page;
  const layer = element("grid-layer", HTMLSelectElement);
  connection.on("scene", (scene) => {
    const grids = shownLayers(scene).filter(({ kind }) => kind !== "mesh");
    offer(
      layer,
      grids.map(({ id, label }) => ({ value: String(id), text: label })),
    );
    reveal("grid-section", grids.length > 0);
  });
  /** @param {string} ending */
  const named = (ending) => () => fileName(connection.scene ? dataName(connection.scene) : "", ending);
  onSave("save-screenshot", named("view.png"), () => screenshot(viewport));
  onSave("save-hit-map", named("hits.npz"), () => fetchFile("hit-map", { camera: JSON.stringify(viewport.camera) }));
  onSave(
    "save-grid",
    () => fileName(layer.selectedOptions[0]?.text ?? "", `grid.${chosen("grid-format")}`),
    () => fetchFile("grid", { layer: layer.value, format: chosen("grid-format") }),
  );
  onClick("view-command", () => copyCommand(page, "view"));
}
