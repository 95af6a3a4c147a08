import { nearestTo } from "../view/box.js";
import { chooseLayer } from "./layer-choice.js";
import { complain, tell } from "./notices.js";
import { throttled } from "./pace.js";
import { dataName, readyLayers, shownLayers } from "./scene.js";
import { matchLayers, readLink, writeLink } from "./view-link.js";

/** @import { Connection } from "../connection.js" */
/** @import { Layer, Scene } from "../protocol.js" */
/** @import { Viewport } from "../view/viewport.js" */
/** @import { Page } from "./scene.js" */
/** @import { LayerView, View } from "./view-link.js" */

/** Browsers refuse to change the URL more than about three times a second. */
const LINK_INTERVAL_MS = 400;

/** @type {(layer: Layer) => LayerView} */
function layerView({ key, label, visible, kind, size, sizes, color, range, up, filter, shader }) {
  if (shader) [color, range] = ["auto", null]; // A link runs no WGSL.
  return { key, label, visible, size: kind === "cloud" && size !== sizes.initial ? size : 0, color, range, up, filter };
}

/** @type {(viewport: Viewport, scene: Scene) => View} */
function currentView(viewport, scene) {
  const { picture, mode, navigation, edl, budget } = viewport.settings;
  const { size, color, up, clip, sensor } = scene;
  return {
    data: dataName(scene),
    camera: viewport.camera,
    settings: { picture, mode, navigation, edl, budget },
    scene: { size, color: color || "auto", up, clip, sensor, hidden: [] },
    layers: readyLayers(scene).map(layerView),
  };
}

/** @type {(a: unknown, b: unknown) => boolean} */
const differs = (a, b) => JSON.stringify(a) !== JSON.stringify(b);

/**
 * Each of these asks for whatever differs.
 * @typedef {(connection: Connection, scene: Scene, view: View) => (Promise<unknown> | false)[]} Restorer
 */

/** @type {Restorer} */
const restoreAsOne = (connection, scene, { scene: { size, color, up, hidden } }) => [
  // Layers come first, since only those that are shown offer their colourings.
  ...readyLayers(scene)
    .filter(({ name, visible }) => visible === hidden.includes(name))
    .map(({ id, visible }) => connection.request("show_layer", { layer: id, visible: !visible })),
  size > 0 && size !== scene.size && connection.request("voxelize", { size }),
  color !== (scene.color || "auto") && connection.request("color", { by: color }),
  differs(up, scene.up) && connection.request("orient", { up }),
];

/** @type {Restorer} */
const restoreLayers = (connection, scene, { layers }) =>
  matchLayers(readyLayers(scene), layers).flatMap(([now, was]) => {
    const [layer, { visible, color, range, up, filter }] = [now.id, was];
    const resized = visible && now.kind === "cloud" && was.size !== layerView(now).size;
    return [
      differs(up, now.up) && connection.request("orient", { layer, up }),
      resized && connection.request("voxelize", { layer, size: was.size || now.sizes.initial }),
      !now.shader &&
        differs([color, range], [now.color, now.range]) &&
        connection.request("color", { layer, by: color, range }),
      differs(filter, now.filter) && connection.request("filter", { layer, filter }),
      visible !== now.visible && connection.request("show_layer", { layer, visible }),
    ];
  });

/** @type {(connection: Connection, scene: Scene, view: View) => Promise<unknown>} */
function restoreScene(connection, scene, view) {
  const { clip, sensor } = view.scene;
  const requests = [
    ...(view.layers.length > 0 ? restoreLayers : restoreAsOne)(connection, scene, view),
    differs(clip, scene.clip) && connection.request("clip", { box: clip }),
    differs(sensor, scene.sensor) && connection.request("sensor", { sensor }),
  ];
  return Promise.all(requests.map((request) => Promise.resolve(request).catch(complain)));
}

/**
 * Keeps the view in the URL, and brings it back from there and after a restart of the server.
 * A mere reconnection needs nothing: the server still has the scene, and the page its camera.
 * @param {Page} page
 */
export function setUpRestoring({ connection, viewport }) {
  /** @type {View & {initialSize?: number} | undefined} The view to bring back once its data has loaded. */
  let wanted;
  /** @type {Scene | undefined} */
  let previous;
  let restoring = false;

  const record = throttled(LINK_INTERVAL_MS, () => {
    const { scene } = connection;
    if (wanted || restoring || !scene?.model || scene.role === "guest") return;
    history.replaceState(null, "", writeLink(currentView(viewport, scene)));
  });

  async function restore() {
    const { scene } = connection;
    if (!wanted || !scene || scene.role === "guest") return;
    if (scene.busy || scene.layers.length === 0 || scene.layers.some((layer) => layer.state === "loading")) return;
    const view = wanted;
    wanted = undefined;
    if (!scene.layers.some((layer) => layer.name === view.data)) {
      tell(`The earlier view was of ${view.data}, which is not open.`);
      return viewport.frame();
    }
    restoring = true;
    // A server restarted with another --size means that size.
    if (view.initialSize && view.initialSize !== scene.sizes.initial) for (const layer of view.layers) layer.size = 0;
    const looked = shownLayers(scene).find(
      ({ bulk }) => String(nearestTo(bulk, view.camera.target)) === String(view.camera.target),
    );
    if (looked) chooseLayer(looked.id);
    const { up } = viewport.subject ?? scene;
    viewport.configure(view.settings);
    viewport.setCamera(view.camera);
    await restoreScene(connection, scene, view);
    // A change of up has made the viewport frame the data anew.
    if (differs(up, viewport.subject?.up)) viewport.setCamera(view.camera);
    restoring = false;
    record();
  }

  /** @param {string} url */
  function followLink(url) {
    const { hash } = new URL(url);
    if (hash.length <= 1) return;
    try {
      wanted = readLink(hash);
    } catch (error) {
      tell(`The view in this link was ignored: ${/** @type {Error} */ (error).message}.`);
    }
    return restore();
  }

  followLink(location.href);
  addEventListener("hashchange", ({ newURL }) => followLink(newURL));
  /** @type {typeof wanted} */
  let atClose;
  connection.on("close", () => {
    if (!previous?.model || previous.role === "guest") return;
    atClose = { ...currentView(viewport, previous), initialSize: previous.sizes.initial };
  });
  connection.on("scene", (scene) => {
    if (previous && scene.instance !== previous.instance) wanted ??= atClose;
    atClose = undefined;
    previous = scene;
    record();
    return restore();
  });
  viewport.addEventListener("camera", record);
  viewport.addEventListener("settings", record);
}
