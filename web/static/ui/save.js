import { copyCommand } from "./copy.js";
import { button, chosen, download, element, offer, onClick, reveal } from "./dom.js";
import { paintMarks } from "./overlay.js";
import { dataName, fileName, shownLayers } from "./scene.js";

/** @import { Page } from "./scene.js" */

/**
 * Fetches first, since a link would save a refusal as if it were the file.
 * @type {(route: string, query: Record<string, string>) => Promise<Blob>}
 */
async function fetchFile(route, query) {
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
      grids.map(({ id, name }) => ({ value: String(id), text: name })),
    );
    reveal("grid-section", grids.length > 0);
  });
  /** @param {string} ending */
  const named = (ending) => () => fileName(connection.scene ? dataName(connection.scene) : "", ending);
  onSave("save-screenshot", named("view.png"), () => {
    const picture = viewport.snapshot();
    paintMarks(picture);
    return picture.canvas.convertToBlob();
  });
  onSave("save-hit-map", named("hits.npz"), () => fetchFile("hit-map", { camera: JSON.stringify(viewport.camera) }));
  onSave(
    "save-grid",
    () => fileName(layer.selectedOptions[0]?.text ?? "", `grid.${chosen("grid-format")}`),
    () => fetchFile("grid", { layer: layer.value, format: chosen("grid-format") }),
  );
  onClick("view-command", () => copyCommand(page, "view"));
}
