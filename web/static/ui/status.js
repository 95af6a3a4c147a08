import { element, reveal, write } from "./dom.js";
import { complain, OFFLINE, sentence, withdraw } from "./notices.js";
import { dataName, shownLayers } from "./scene.js";

/** @import { Scene } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

/** @param {Scene} scene */
const isEmpty = (scene) =>
  scene.model === 0 ||
  shownLayers(scene).every(({ kind, triangles, voxels }) => !(kind === "mesh" ? triangles : voxels));

/**
 * Says why the stage is empty.
 * @type {(scene: Scene) => [title: string, text: string]}
 */
function explainEmpty({ layers, role, busy }) {
  const loading = layers.find((layer) => layer.state === "loading");
  if (loading || busy) return ["Loading…", loading?.name ?? ""];
  if (role === "guest") return ["Nothing to see yet", "The presenter has no data on show."];
  const ready = layers.filter((layer) => layer.state === "ready");
  if (ready.some((layer) => layer.visible)) return ["Nothing to show", "These files hold no finite points."];
  if (ready.length > 0) return ["All layers are hidden", "Show one again in the Scene panel."];
  return ["Open a scan or a mesh", "Drop files here: LAS, LAZ, E57, PLY, PCD, OBJ, STL, glTF, text or a saved grid."];
}

/**
 * The page's title and role, the message on an empty stage, and the state of the connection.
 * @param {Page} page
 */
export function setUpStatus({ connection, viewport }) {
  reveal("welcome", true);
  connection.on("scene", (scene) => {
    document.body.dataset.role = scene.role;
    document.title = [dataName(scene), "Voxcast"].filter(Boolean).join(" · ");
    reveal("welcome", isEmpty(scene));
    const [title, text] = explainEmpty(scene);
    const loading = scene.layers.find((layer) => layer.state === "loading");
    write("welcome-title", title);
    write("welcome-text", text);
    reveal("welcome-open", !loading && !scene.busy);
    reveal("welcome-progress", Boolean(loading));
    element("welcome-progress", HTMLProgressElement).value = loading?.progress ?? 0;
  });

  let ended = false;
  /** @param {string} trouble */
  const showTrouble = (trouble) => {
    write("offline", trouble);
    reveal("offline", trouble !== "");
    document.body.toggleAttribute("data-offline", trouble !== "");
  };
  connection.on("open", () => {
    ended = false;
    showTrouble("");
    withdraw(OFFLINE);
  });
  connection.on("close", ({ reason }) => {
    if (!ended) showTrouble(`${sentence(reason || "The connection to Voxcast is lost")} Trying to reconnect…`);
  });
  connection.on("silent", (silent) => showTrouble(silent ? "Voxcast does not answer. Check the network." : ""));
  connection.on("ended", () => {
    ended = true;
    const remedy =
      connection.scene?.role === "guest" ? "Ask the presenter for the new one." : "Open the one that Voxcast printed.";
    showTrouble(`This link has ended, because the viewer was started again. ${remedy}`);
  });
  connection.on("granted", withdraw);
  connection.on("warning", ({ message }) => complain(message));
  viewport.addEventListener("error", (event) => complain(/** @type {CustomEvent} */ (event).detail.message));
}
