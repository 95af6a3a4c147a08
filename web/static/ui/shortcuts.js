// A shortcut is a button's aria-keyshortcuts, and its line of help is that button's title.

import { create, element, onClick } from "./dom.js";

/** @type {(keys: string, action: string, className: string) => HTMLElement} */
const helpLine = (keys, action, className) =>
  create("li", { className: `heading ${className}` }, action, create("kbd", {}, keys));

/**
 * The class of the role that a button is for, if it is for one alone.
 * @param {Element} target
 */
const roleOf = (target) => ["presenter", "guest"].find((role) => target.closest(`.${role}`)) ?? "";

export function setUpShortcuts() {
  /** @type {Map<string, HTMLElement>} */
  const buttons = new Map();
  for (const target of document.querySelectorAll("button")) {
    const key = target.ariaKeyShortcuts;
    if (!key) continue;
    buttons.set(key.toLowerCase(), target);
    element("shortcuts").append(helpLine(key, target.title, roleOf(target)));
    target.title += ` (${key})`;
  }
  element("shortcuts").append(
    helpLine("W A S D", "Move, when flying", ""),
    helpLine("Q E", "Sink and rise, when flying", ""),
    helpLine("Esc", "Close, or stop", ""),
  );

  const help = element("help-dialog", HTMLDialogElement);
  onClick("help", () => (help.open ? help.close() : help.showModal()));

  addEventListener("keydown", (event) => {
    const target = buttons.get(event.key.toLowerCase());
    // Some keyboards type brackets with AltGr, which also reports Ctrl and Alt.
    const modified = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"));
    const typing = document.activeElement?.matches("select, textarea, [type=number], [type=text]");
    const paging = event.key.startsWith("Page") && document.activeElement?.matches("[type=range]");
    if (!target || modified || typing || paging || event.repeat) return;
    if (document.querySelector("dialog[open]") && !(help.open && target.id === "help")) return;
    if (!["", document.body.dataset.role].includes(roleOf(target))) return;
    event.preventDefault();
    target.click();
  });
}
