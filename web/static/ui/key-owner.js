// Which keys belong to the control that has the focus. It gives up the others, and the focus with them.

/** @typedef {"menu" | "number" | "text" | "other"} Control */

/** What clickers send. */
export const isPageKey = (/** @type {string} */ key) => key === "PageDown" || key === "PageUp";

/**
 * A closed menu takes no letters, which would change its choice unseen. An open one never passes its keys to the page.
 * @type {(control: Control, key: string) => boolean}
 */
export function givesUp(control, key) {
  if (isPageKey(key)) return true;
  if (key.length > 1 || key === " ") return false;
  return control === "menu" || (control === "number" && !/[\d.,+\-e]/i.test(key));
}

/** @type {(target: Element) => Control} */
function controlOf(target) {
  if (target.matches("select")) return "menu";
  if (target.matches("[type=number]")) return "number";
  return target.matches("textarea, input:not([type=radio], [type=checkbox], [type=range])") ? "text" : "other";
}

export const isTyping = () => controlOf(document.activeElement ?? document.body) !== "other";

/** Enter ends the edit of a field, and Esc takes it back. */
export function setUpKeyOwner() {
  let unedited = "";
  addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLInputElement) unedited = target.value;
  });
  /** @param {KeyboardEvent} event */
  const share = (event) => {
    const { target, key } = event;
    if (!(target instanceof HTMLElement) || !target.matches("input, select, textarea")) return;
    if (target.closest("dialog") || event.ctrlKey || event.metaKey || event.isComposing) return;
    const control = controlOf(target);
    const field = target instanceof HTMLInputElement && control !== "other" ? target : undefined;
    if (field && key === "Escape") {
      field.value = unedited;
      event.stopPropagation();
    } else if (givesUp(control, key)) event.preventDefault();
    else if (!(key === "Enter" && field && !field.form)) return;
    target.blur();
  };
  addEventListener("keydown", share, { capture: true });
}
