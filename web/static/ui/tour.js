import { button, create, download, element, iconButton, onClick, onFiles, reveal } from "./dom.js";
import { Flight } from "./flight.js";
import { complain, offerUndo, tell } from "./notices.js";
import { counted } from "./numbers.js";
import { dataName, fileName } from "./scene.js";
import { EMPTY_TOUR, LEG_SECONDS, loadTour, storeTour, tourOf, writeTour } from "./tour-file.js";

/** @import { Page } from "./scene.js" */
/** @import { Stop, Tour } from "./tour-file.js" */

/**
 * The list of viewpoints, which the browser keeps for each data set.
 * @param {Page} page
 * @returns {(file: File) => Promise<void>} Opens a fly-through file.
 */
export function setUpTour(page) {
  const { connection, viewport } = page;
  const flight = new Flight(page);
  let tour = EMPTY_TOUR;
  let name = "";
  let current = -1;

  /** @param {Tour} changed */
  function keep(changed) {
    tour = changed;
    try {
      storeTour(name, tour);
    } catch {
      complain("This browser will not keep the viewpoints. Save them as a file.");
    }
  }

  /** @param {Tour} changed */
  function replace(changed) {
    keep(changed);
    current = -1;
    flight.stop();
    show();
  }

  /** @param {number} index */
  function visit(index) {
    const stop = tour.stops[index];
    if (!stop) return;
    current = index;
    flight.stop();
    viewport.setCamera(stop.pose, { animate: true });
    for (const [i, row] of [...element("viewpoints").children].entries()) row.ariaCurrent = String(i === current);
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
    const remove = iconButton("close", `Remove ${title.toLowerCase()}`, () => {
      const before = tour;
      replace({ ...tour, stops: tour.stops.toSpliced(index, 1) });
      offerUndo("Viewpoint removed.", () => replace(before));
    });
    const go = create("button", { className: "grow" }, title);
    go.onclick = () => visit(index);
    return create("li", {}, go, ...(index > 0 ? [seconds, create("small", {}, "s")] : []), remove);
  }

  function show() {
    const { length } = tour.stops;
    element("viewpoints").replaceChildren(...tour.stops.map(createRow));
    reveal("tour-note", length < 2);
    for (const id of ["play", "tour-save"]) button(id).disabled = length < 2;
    for (const id of ["viewpoint-previous", "viewpoint-next"]) button(id).disabled = length === 0;
  }

  /** @param {File} file */
  async function open(file) {
    try {
      if (file.size > (connection.scene?.limits.request_bytes ?? 0))
        throw new Error("it is too large for the viewer; is it a fly-through?");
      const reply = await connection.request("flight", { path: await file.text() });
      if (reply.type !== "flight") return;
      const before = tour;
      replace(tourOf(reply));
      offerUndo(`Opened ${counted(tour.stops.length, "viewpoint")} from ${file.name}.`, () => replace(before));
    } catch (error) {
      complain(`${file.name}: ${/** @type {Error} */ (error).message}`);
    }
  }

  connection.on("scene", (scene) => {
    button("viewpoint-add").disabled = scene.model === 0;
    if (scene.role === "guest" || dataName(scene) === name) return;
    name = dataName(scene);
    try {
      tour = loadTour(name);
    } catch {
      tour = EMPTY_TOUR;
      tell("The viewpoints kept in this browser could not be read.");
    }
    show();
  });
  show();
  onClick("viewpoint-add", () => {
    const { eye, target, up, fov } = viewport.camera;
    replace({ ...tour, stops: [...tour.stops, { pose: { eye, target, up, fov }, seconds: LEG_SECONDS }] });
    if (!element("viewpoints").checkVisibility()) tell(`Added viewpoint ${tour.stops.length} to the tour.`);
  });
  onClick("viewpoint-next", () => visit((current + 1) % tour.stops.length));
  onClick("viewpoint-previous", () => visit((current > 0 ? current : tour.stops.length) - 1));
  onClick("play", () => (flight.playing ? flight.stop() : flight.play(tour)));
  onClick("tour-save", () =>
    download(new Blob([writeTour(tour)], { type: "application/json" }), fileName(name, "tour.json")),
  );
  onClick("tour-open", () => element("tour-file").click());
  onFiles("tour-file", ([file]) => file && open(file));
  return open;
}
