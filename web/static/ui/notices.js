import { Disconnected, Refusal } from "../connection.js";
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

/** The topic of requests that found no connection. A refusal's is the type of its request. */
export const OFFLINE = "offline";

/**
 * Shows a problem until it is dismissed or its topic is withdrawn. It takes the place of an earlier one of its topic.
 * @type {(problem: unknown, topic?: string) => void}
 */
export function complain(problem, topic) {
  if (problem instanceof Disconnected) topic = OFFLINE;
  if (problem instanceof Refusal) topic ??= problem.request;
  if (topic) withdraw(topic);
  const notice = post(sentence(problem instanceof Error ? problem.message : String(problem)), "notice problem");
  notice.role = "alert";
  if (topic) notice.dataset.topic = topic;
}

/** @param {string} topic */
export function withdraw(topic) {
  for (const notice of element("notices").querySelectorAll("p")) if (notice.dataset.topic === topic) notice.remove();
}
