// What a layer offers that an operation has made.

import { copy } from "./copy.js";
import { button, create, download, element, offer, onClick, reveal, write } from "./dom.js";
import { chosenLayer, onLayerChosen } from "./layer-choice.js";
import { sentence, tell } from "./notices.js";
import { fetchFile } from "./save.js";

/** @import { Page } from "./scene.js" */

/** A larger result goes straight to the disk, and not through the page's memory. */
const MOST_FETCHED_POINTS = 5_000_000;

/** @param {Page} page */
export function setUpResult({ connection }) {
  const format = element("result-format", HTMLSelectElement);
  const layer = () => chosenLayer(connection.scene);
  const show = () => {
    const { made, label = "", notes = [] } = layer() ?? {};
    reveal("result", Boolean(made));
    if (!made) return;
    write("result-name", label);
    write("result-summary", sentence(made.summary));
    write("result-warnings", notes.map(sentence).join("\n"));
    if (format.dataset.formats !== String(made.formats)) format.value = ""; // Each kind starts with its usual one.
    format.dataset.formats = String(made.formats);
    offer(
      format,
      made.formats.map((value) => ({ value, text: `.${value}` })),
    );
  };
  connection.on("scene", show);
  onLayerChosen(show);
  onClick("result-save", async () => {
    const { id, made, points = 0 } = layer() ?? {};
    const [name, query] = [`${made?.file}.${format.value}`, { layer: String(id), format: format.value }];
    if (points > MOST_FETCHED_POINTS) {
      create("a", { href: `result?${new URLSearchParams(query)}`, download: name }).click();
      return tell(`${name} is being written. The browser saves it when it is ready.`);
    }
    button("result-save").disabled = true;
    try {
      download(await fetchFile("result", query), name);
    } finally {
      button("result-save").disabled = false;
    }
  });
  onClick("result-command", async () => {
    const reply = await connection.request("command", { of: "layer", layer: layer()?.id ?? 0 });
    if (reply.type === "command") await copy("This layer as a command", reply.line, reply.note);
  });
}
