import { element, write } from "./dom.js";
import { sentence } from "./notices.js";

/** @import { Page } from "./scene.js" */

const NOT_POINTS = "The command draws this view in voxels, as Hit map does, and not in points.";

/**
 * Selects a field's text, copies it, and returns a word on how that went.
 * Browsers offer the clipboard only on HTTPS and loopback.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 */
export async function copyField(field) {
  field.focus();
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    return "Copied to the clipboard.";
  } catch {
    return "The text is selected: copy it from here.";
  }
}

/**
 * Shows text, and copies it where the browser allows.
 * @type {(title: string, text: string, note?: string) => Promise<void>}
 */
export async function copy(title, text, note = "") {
  const field = element("text", HTMLTextAreaElement);
  field.value = text;
  field.rows = text.length > 60 ? 7 : 2;
  write("text-title", title);
  write("text-note", note && sentence(note));
  write("text-copied", "");
  element("text-dialog", HTMLDialogElement).showModal();
  write("text-copied", await copyField(field));
}

/** @type {(page: Page, of: "view" | "sensor") => Promise<void>} */
export async function copyCommand({ connection, viewport }, of) {
  const reply = await connection.request("command", { of, camera: viewport.camera, mode: viewport.mode });
  if (reply.type !== "command") return;
  const differs = of === "view" && viewport.picture === "points" ? NOT_POINTS : "";
  await copy(`This ${of} as a command`, reply.line, [differs, reply.note].filter(Boolean).join(" "));
}
