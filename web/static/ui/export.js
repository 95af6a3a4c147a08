import { button, create, onClick, reveal, write } from "./dom.js";
import { chosenLayer, onLayerChosen } from "./layer-choice.js";
import { tell } from "./notices.js";
import { exactly } from "./numbers.js";
import { Reading } from "./reading.js";

/** @import { Requests } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

/** A second export would call off the first. */
let isExporting = false;

/**
 * Makes a button save some of the chosen layer's points. The browser fetches the file itself, since it may be huge.
 * @type {(page: Page, id: string, keys: () => Omit<Requests["export"], "layer">) => void}
 */
export function onExport({ connection }, id, keys) {
  const reading = new Reading(connection, "export", `${id}-reading`);
  onClick(id, async () => {
    const layer = chosenLayer(connection.scene);
    if (!layer) return;
    if (isExporting) return tell("Another file is being saved. Wait for it, or cancel it.");
    isExporting = button(id).disabled = true;
    try {
      const file = await reading.run({ ...keys(), layer: layer.id });
      if (file?.type !== "exported") return;
      create("a", { href: `export?ticket=${file.ticket}`, download: file.name }).click();
      const lost = file.lost.length > 0 ? ` It lacks ${file.lost.join(", ")}.` : "";
      tell(`${file.name} has ${exactly(file.points, "point")}.${lost}`);
    } finally {
      isExporting = button(id).disabled = false;
    }
  });
}

/** @param {Page} page */
export function setUpSavingPoints(page) {
  const show = () => {
    const { scene } = page.connection;
    const layer = chosenLayer(scene);
    reveal("points-section", layer?.kind === "cloud");
    const limits = [scene?.clip && "lie in the clip box", layer?.filter && "pass its filter"].filter(Boolean);
    const which =
      limits.length > 0
        ? `The points of ${layer?.label} that ${limits.join(" and ")}`
        : `All points of ${layer?.label}`;
    write("points-note", `${which}, with all their attributes.`);
  };
  page.connection.on("scene", show);
  onLayerChosen(show);
  onExport(page, "save-points", () => ({ of: "points" }));
}
