// What a filled form sends.

/** @import { Field, Setting } from "../protocol.js" */

/** @typedef {{text?: string, layer?: number}} Entry What one field holds. */

/**
 * An empty field is left to its default. One that repeats has a value on each line.
 * @type {(field: Field, entry: Entry) => Setting[]}
 */
export function settingsOf({ name, kind, repeats }, { text = "", layer }) {
  if (layer) return [{ name, layer }];
  const texts = repeats && kind === "text" ? text.split("\n") : [text];
  return texts.filter((one) => one.trim() !== "").map((one) => ({ name, text: one }));
}

/**
 * The form's labels are the command's flags, and the server's messages have those with their dashes.
 * @type {(message: string, fields: Field[]) => string}
 */
export const withoutDashes = (message, fields) =>
  message.replace(/(?<![\w-])--([a-z][a-z-]*)/g, (flag, name) =>
    fields.some((field) => field.name === name) ? `“${name}”` : flag,
  );

/**
 * Where a line and a column, which count characters from 1, lie in a text.
 * @type {(text: string, line: number, column: number) => number}
 */
export function offsetOf(text, line, column) {
  const lines = text.split("\n");
  const before = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")];
  return Math.min(text.length, before.join("\n").length);
}
