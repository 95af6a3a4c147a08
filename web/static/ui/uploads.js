import { create, element, iconButton, onClick, onFiles, reveal } from "./dom.js";
import { createAbout } from "./layers.js";
import { complain, tell } from "./notices.js";
import { compact } from "./numbers.js";

/** @import { Page } from "./scene.js" */

/**
 * Resolves when the file is sent or cancelled. Unlike fetch, XMLHttpRequest tells how much it has sent.
 * @type {(file: File, signal: AbortSignal, onProgress: (share: number) => void) => Promise<void>}
 */
function post(file, signal, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    signal.addEventListener("abort", () => request.abort());
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / (total || 1));
    request.onabort = () => resolve();
    request.onload = () => (request.status === 200 ? resolve() : reject(new Error(request.responseText.trim())));
    request.onerror = () =>
      reject(
        new Error(
          `${file.name} could not be sent. Check that it is a file, not a folder, and that Voxcast still runs.`,
        ),
      );
    request.open("POST", `upload?${new URLSearchParams({ name: file.name })}`);
    request.send(file);
  });
}

/** @type {(accepts: () => boolean, action: (files: File[]) => void) => void} */
function onDrop(accepts, action) {
  /** @param {DragEvent} event */
  const hover = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    // Left to itself, the browser would leave the page for the file.
    event.preventDefault();
    reveal("drop", accepts());
  };
  addEventListener("dragenter", hover);
  addEventListener("dragover", hover);
  addEventListener("dragleave", (event) => event.relatedTarget || reveal("drop", false));
  addEventListener("drop", (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    reveal("drop", false);
    if (accepts()) action(files);
    else tell("Only the presenter can open files.");
  });
}

/**
 * Sends chosen and dropped files one at a time, so that layers keep their order.
 * @param {Page} page
 * @param {(file: File) => unknown} openTour Takes a JSON file, which is no layer.
 */
export function setUpUploads({ connection }, openTour) {
  let queue = Promise.resolve();

  /** @param {File} file */
  const upload = (file) => {
    const limit = connection.scene?.limits.upload_bytes ?? Infinity;
    if (file.size > limit) {
      complain(
        `${file.name} is over the upload limit of ${compact(limit / 2 ** 30)} GiB. Name it on the command line instead.`,
      );
      return;
    }
    const { about, detail, progress } = createAbout(file.name);
    const cancel = new AbortController();
    const row = create(
      "li",
      {},
      about,
      iconButton("close", `Cancel ${file.name}`, () => cancel.abort()),
    );
    cancel.signal.addEventListener("abort", () => row.remove());
    detail.textContent = "Waiting";
    element("uploads").append(row);
    /** @param {number} share */
    const show = (share) => {
      progress.value = share;
      detail.textContent = `Uploading, ${Math.floor(100 * share)}%`;
    };
    queue = queue.then(async () => {
      if (cancel.signal.aborted) return;
      show(0);
      await post(file, cancel.signal, show).catch(complain);
      row.remove();
    });
  };

  /** @param {File[]} files */
  const open = (files) => {
    for (const file of files) (/\.json$/i.test(file.name) ? openTour : upload)(file);
    if (element("uploads").hasChildNodes() && element("panel-scene").hidden) element("tab-scene").click();
  };
  onFiles("files", open);
  onDrop(() => connection.scene?.role === "presenter", open);
  for (const id of ["open", "welcome-open"]) onClick(id, () => element("files").click());
}
