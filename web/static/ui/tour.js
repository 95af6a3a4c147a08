import { button, create, download, element, iconButton, onClick, onFiles, removeButton, reveal } from "./dom.js";
import { Flight } from "./flight.js";
import { complain, offerUndo, tell } from "./notices.js";
import { counted } from "./numbers.js";
import { dataName, fileName, readyLayers } from "./scene.js";
import { movedUp, overwritten, removed, replaced, stepFrom } from "./tour-edits.js";
import { EMPTY_TOUR, LEG_SECONDS, tourOf, writeTour } from "./tour-file.js";
import { bequeath, claimTour, findTour, loadTour, storeTour, tourKey, tourName } from "./tour-store.js";

/** @import { Layer, Scene } from "../protocol.js" */
/** @import { Page } from "./scene.js" */
/** @import { Edit } from "./tour-edits.js" */
/** @import { Stop, Tour, View } from "./tour-file.js" */

/**
 * The list of viewpoints, which the browser keeps and all its tabs share.
 * @param {Page} page
 * @returns {(file: File) => Promise<void>} Opens a fly-through file.
 */
export function setUpTour(page) {
  const { connection, viewport } = page;
  const flight = new Flight(page, mark);
  const list = element("viewpoints");
  let tour = EMPTY_TOUR;
  let name = "";
  let position = -1;
  let [layers, instance] = [/** @type {Layer[]} */ ([]), ""];

  /** @param {number} reached */
  function mark(reached) {
    position = reached;
    for (const [i, row] of [...list.children].entries()) row.ariaCurrent = String(i === Math.floor(position));
  }

  /** @param {Tour} changed */
  function keep(changed) {
    tour = changed;
    try {
      claimTour(name, layers);
      storeTour(name, tour);
    } catch {
      complain("This browser will not keep the viewpoints. Save them as a file.");
    }
  }

  /** @param {Stop[]} stops */
  function change(stops) {
    keep({ ...tour, stops });
    flight.stop();
    show();
  }

  /** @type {(notice: string, edited: [Stop[], Edit]) => void} */
  function changeWithUndo(notice, [stops, undo]) {
    const edited = name;
    change(stops);
    offerUndo(notice, () => {
      if (name === edited) return change(undo(tour.stops));
      const other = loadTour(edited);
      storeTour(edited, { ...other, stops: undo(other.stops) });
    });
  }

  /** @returns {View} */
  function currentView() {
    const { eye, target, up, fov } = viewport.destination;
    return { pose: { eye, target, up, fov }, orthographic: viewport.settings.orthographic };
  }

  /** @param {number} index */
  function visit(index) {
    const stop = tour.stops[index];
    if (!stop) return;
    flight.stop();
    viewport.setCamera(stop.pose, { animate: true });
    if (stop.orthographic) viewport.configure({ orthographic: true });
    mark(index);
  }

  /** @type {(stop: Stop, index: number) => HTMLElement} */
  function createRow(stop, index) {
    const title = `Viewpoint ${index + 1}`;
    const label = `Seconds of flight to ${title.toLowerCase()}`;
    const seconds = create("input", {
      type: "number",
      step: "any",
      min: "0",
      value: String(stop.seconds),
      title: label,
      ariaLabel: label,
    });
    seconds.onchange = () => {
      if (seconds.valueAsNumber >= 0.01)
        keep({ ...tour, stops: tour.stops.with(index, { ...stop, seconds: seconds.valueAsNumber }) });
      else tell("A flight takes at least 0.01 seconds.");
      seconds.value = String(tour.stops[index]?.seconds);
    };
    const go = create("button", { className: "grow", onclick: () => visit(index) }, title);
    const raise = iconButton("fold", `Move ${title.toLowerCase()} up`, () => {
      change(movedUp(tour.stops, index));
      mark(index - 1);
      list.children[index - 1]?.querySelector(/** @type {"button"} */ (index > 1 ? ".quiet" : ".grow"))?.focus();
    });
    const replace = iconButton("camera", `Replace ${title.toLowerCase()} with this view`, () =>
      changeWithUndo(`${title} replaced.`, replaced(tour.stops, index, currentView())),
    );
    const remove = removeButton(`Remove ${title.toLowerCase()}`, () => {
      if (position >= index) position--;
      changeWithUndo(`${title} removed.`, removed(tour.stops, index));
    });
    return create("li", {}, go, ...(index > 0 ? [seconds, create("small", {}, "s"), raise] : []), replace, remove);
  }

  function show() {
    const { length } = tour.stops;
    list.replaceChildren(...tour.stops.map(createRow));
    mark(Math.min(position, length - 1));
    reveal("tour-note", length < 2);
    for (const id of ["play", "tour-save"]) button(id).disabled = length < 2;
    for (const id of ["viewpoint-previous", "viewpoint-next"]) button(id).disabled = length === 0;
    for (const id of ["remote-previous", "remote-next"]) reveal(id, length > 0);
    reveal("remote-play", length > 1);
  }

  /** @param {() => string} find */
  function load(find) {
    const before = name;
    try {
      name = find();
      tour = loadTour(name);
    } catch {
      tour = EMPTY_TOUR;
      tell("The viewpoints kept in this browser could not be read.");
    }
    if (name !== before) position = -1;
    show();
  }

  /**
   * A tour stays for as long as any of the layers that it was made over does.
   * @param {Scene} scene
   */
  function follow(scene) {
    const ready = readyLayers(scene);
    const kept = scene.instance === instance ? ready.filter(({ id }) => layers.some((was) => was.id === id)).length : 0;
    const isSame = kept === ready.length && kept === layers.length;
    // The first layer is awaited, so that the tour is not that of whichever loads sooner.
    if (ready.length === 0 || (kept === 0 && scene.layers[0]?.state === "loading")) return;
    [layers, instance] = [ready, scene.instance];
    if (isSame) return;
    if (kept === 0 || tour.stops.length === 0) return load(() => findTour(layers.map(tourName), instance));
    const names = layers.map(tourName);
    if (!names.includes(name)) bequeath(name, names, instance);
  }

  /** @param {File} file */
  async function open(file) {
    try {
      if (file.size > (connection.scene?.limits.request_bytes ?? 0))
        throw new Error("it is too large for the viewer; is it a fly-through?");
      const reply = await connection.request("flight", { path: await file.text() });
      if (reply.type !== "flight") return;
      const { fps, stops } = tourOf(reply);
      [tour, position] = [{ ...tour, fps }, -1];
      changeWithUndo(`Opened ${counted(stops.length, "viewpoint")} from ${file.name}.`, overwritten(tour.stops, stops));
    } catch (error) {
      complain(`${file.name}: ${/** @type {Error} */ (error).message}`);
    }
  }

  connection.on("scene", (scene) => {
    button("viewpoint-add").disabled = scene.model === 0;
    if (scene.role !== "guest") follow(scene);
  });
  addEventListener("storage", ({ key }) => key === tourKey(name) && load(() => name));
  show();
  onClick("viewpoint-add", () => {
    change([...tour.stops, { ...currentView(), seconds: LEG_SECONDS }]);
    if (!list.checkVisibility()) tell(`Added viewpoint ${tour.stops.length} to the tour.`);
  });
  onClick("viewpoint-next", () => visit(stepFrom(position, 1, tour.stops.length)));
  onClick("viewpoint-previous", () => visit(stepFrom(position, -1, tour.stops.length)));
  // A tour that was paused between two stops goes on from there.
  onClick("play", () => (flight.playing ? flight.stop() : flight.play(tour, position % 1 > 0 ? position : 0)));
  for (const way of ["next", "previous"]) onClick(`remote-${way}`, () => element(`viewpoint-${way}`).click());
  onClick("remote-play", () => element("play").click());
  onClick("tour-save", () => {
    const data = connection.scene ? dataName(connection.scene) : "";
    download(new Blob([writeTour(tour)], { type: "application/json" }), fileName(data, "tour.json"));
  });
  onClick("tour-open", () => element("tour-file").click());
  onFiles("tour-file", ([file]) => file && open(file));
  return open;
}
