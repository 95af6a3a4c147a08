// A shortcut is a button's aria-keyshortcuts, and its line of help is that button's title.

import { create, element, onClick } from "./dom.js";
import { isPageKey, isTyping, setUpKeyOwner } from "./key-owner.js";

const PRESSED_BY_SPACE = "button, summary, select, [type=checkbox], [type=radio]";

/** @type {(keys: string, action: string, className: string) => HTMLElement} */
const helpLine = (keys, action, className) =>
  create("li", { className: `heading ${className}` }, action, create("kbd", {}, keys));

/**
 * The class of the role that a button is for, if it is for one alone.
 * @param {Element} target
 */
const roleOf = (target) => ["presenter", "guest"].find((role) => target.closest(`.${role}`)) ?? "";

export function setUpShortcuts() {
  setUpKeyOwner();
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
    helpLine("← ↑ → ↓", "Turn, or with Shift pan", ""),
    helpLine("+ −", "Zoom", ""),
    helpLine("Enter", "Click at the crosshair", ""),
    helpLine("Shift Enter", "Focus on the crosshair", ""),
    helpLine("W A S D", "Move, when flying", ""),
    helpLine("Q E", "Sink and rise, when flying", ""),
    helpLine("Esc", "Close, or stop", ""),
  );

  const help = element("help-dialog", HTMLDialogElement);
  onClick("help", () => (help.open ? help.close() : help.showModal()));

  let isTabbedTo = true;
  addEventListener("pointerdown", () => {
    isTabbedTo = false;
  });
  addEventListener("keydown", (event) => {
    isTabbedTo ||= event.key === "Tab";
    const target = buttons.get(event.key === " " ? "space" : event.key.toLowerCase());
    // Some keyboards type brackets with AltGr, which also reports Ctrl and Alt.
    const modified = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"));
    if (!target || modified || (event.repeat && target.dataset.repeats === undefined)) return;
    // Space belongs to a control that the keyboard has reached.
    if (event.key === " " && isTabbedTo && document.activeElement?.matches(PRESSED_BY_SPACE)) return;
    const inDialog = document.querySelector("dialog[open]") && !(help.open && target.id === "help");
    // A clicker steps the tour whatever is open, if there is a tour.
    if ((isTyping() || inDialog) && !isPageKey(event.key)) return;
    if (target.matches(":disabled")) return;
    if (!["", document.body.dataset.role].includes(roleOf(target))) return;
    event.preventDefault();
    // Some browsers would press the focused button too, when the key comes up.
    if (event.key === " " && document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
    target.click();
  });
}
