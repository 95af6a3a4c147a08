import { copyField } from "./copy.js";
import { element, input, onClick, press, reveal, write } from "./dom.js";
import { counted } from "./numbers.js";
import { SEND_INTERVAL_MS, throttled } from "./pace.js";

/** @import { Presenter } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

const ON_THE_NETWORK = "Guests on this network follow your view or look around. They cannot change the scene.";
const ONLY_HERE = "This link works only on this machine. For guests on the network, give --listen just a port.";

/** @param {string} url */
const isLoopback = (url) => /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])[:/]/.test(url);

/**
 * The presenter's side: the guests' link, and sending them the view.
 * @param {Page} page
 */
export function setUpSharing({ connection, viewport }) {
  let sent = "";
  const present = throttled(SEND_INTERVAL_MS, () => {
    const { scene } = connection;
    if (!scene?.guest_url || !scene.model) return;
    const view = { camera: viewport.camera, mode: viewport.mode, picture: viewport.settings.picture };
    if (JSON.stringify(view) === sent) return;
    sent = JSON.stringify(view);
    connection.send("present", view);
  });
  viewport.addEventListener("camera", present);
  viewport.addEventListener("settings", present);
  connection.on("open", () => {
    sent = "";
  });
  connection.on("scene", ({ guest_url = "", guests }) => {
    reveal("shared", guest_url !== "");
    write("guest-reach", isLoopback(guest_url) ? ONLY_HERE : ON_THE_NETWORK);
    reveal("unshared", guest_url === "");
    input("guest-url").value = guest_url;
    write("guests", guests > 0 ? `${counted(guests, "guest")} connected.` : "No guest is connected yet.");
    present();
  });
  onClick("share", () => {
    if (connection.scene?.guest_url) element("qr", HTMLImageElement).src = "qr.png";
    write("guest-url-copied", "");
    element("share-dialog", HTMLDialogElement).showModal();
  });
  onClick("guest-url-copy", async () => write("guest-url-copied", await copyField(input("guest-url"))));
}

/**
 * A guest's side: following the presenter until the guest moves.
 * @param {Page} page
 */
export function setUpFollowing({ connection, viewport }) {
  let following = true;
  /** @type {Presenter | undefined} */
  let latest;
  const catchUp = () => {
    if (!following || !latest) return;
    const { mode, picture: presented = mode === "shaded" ? "points" : "auto" } = latest;
    // A room of guests who cast while they move would leave the engine to nobody.
    const picture = presented === "engine" ? "auto" : presented;
    if (viewport.settings.mode !== mode || viewport.settings.picture !== picture) viewport.configure({ mode, picture });
    viewport.setCamera(latest.camera);
  };
  /** @param {boolean} follow */
  const set = (follow) => {
    following = follow;
    press("follow", following);
    write("follow-state", following ? "Following · tap to look around" : "Follow the presenter");
    catchUp();
  };
  set(true);
  connection.on("presenter", (frame) => {
    latest = frame;
    catchUp();
  });
  // The viewport frames new data by itself, which must not take a follower away.
  connection.on("scene", catchUp);
  onClick("follow", () => set(!following));
  viewport.addEventListener("navigate", () => set(false));
  for (const id of ["views", "picture", "mode", "quick"]) element(id).addEventListener("click", () => set(false));
}
