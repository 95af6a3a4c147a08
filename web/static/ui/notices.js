import { create, element, iconButton } from "./dom.js";

const MOST_NOTICES = 3;
const READING_MS = 8000;

/**
 * The server's messages are written to follow a prefix.
 * @param {string} text
 */
export function sentence(text) {
  // A first word that looks like a file name or a key keeps its case.
  const begun = text.trim().replace(/^[a-z](?=[a-z']*[ ,])/, (letter) => letter.toUpperCase());
  return /[.?!…]$/.test(begun) ? begun : `${begun}.`;
}

/** @type {(text: string, className: string, ...buttons: HTMLElement[]) => HTMLElement} */
function post(text, className, ...buttons) {
  const board = element("notices");
  const notice = create("p", { className }, create("span", {}, text), ...buttons);
  notice.append(iconButton("close", "Dismiss", () => notice.remove()));
  const others = [...board.children].filter((other) => other.textContent !== notice.textContent);
  board.replaceChildren(...others.slice(1 - MOST_NOTICES), notice);
  return notice;
}

/**
 * Says something for a few seconds.
 * @param {string} text
 */
export function tell(text) {
  const notice = post(text, "notice");
  setTimeout(() => notice.remove(), READING_MS);
}

/** @type {(text: string, undo: () => void) => void} */
export function offerUndo(text, undo) {
  const onclick = () => {
    notice.remove();
    undo();
  };
  const notice = post(text, "notice", create("button", { className: "link", onclick }, "Undo"));
  setTimeout(() => notice.remove(), 2 * READING_MS);
}

/**
 * Shows a problem until it is dismissed.
 * @param {unknown} problem
 */
export function complain(problem) {
  post(sentence(problem instanceof Error ? problem.message : String(problem)), "notice problem").role = "alert";
}
