/**
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`The page has no ${id}. Reload it.`);
  return /** @type {T} */ (/** @type {Element} */ (found));
}

/** @param {string} id */
export const input = (id) => element(id, HTMLInputElement);

/** @param {string} id */
export const button = (id) => element(id, HTMLButtonElement);

/** @type {(id: string, action: () => unknown) => void} */
export const onClick = (id, action) => element(id).addEventListener("click", () => action());

/** @type {(id: string, text: string) => void} */
export function write(id, text) {
  const target = element(id);
  // Setting the same text again would drop a selection, and make a screen reader repeat it.
  if (target.textContent !== text) target.textContent = text;
}

/** @type {(id: string, shown: boolean) => void} */
export function reveal(id, shown) {
  element(id).hidden = !shown;
}

/** @type {(id: string, pressed: boolean) => void} */
export function press(id, pressed) {
  element(id).ariaPressed = String(pressed);
}

/**
 * Makes an element. Children that are strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function create(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @type {(tag: string, attributes?: Record<string, string | number>, ...children: (Node | string)[]) => SVGElement} */
export function createSvg(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** Puts the icons in the page, so that one which is first used when the server has gone needs no request. */
export async function loadIcons() {
  const text = await (await fetch("icons.svg")).text();
  const icons = [...new DOMParser().parseFromString(text, "image/svg+xml").querySelectorAll("[id]")];
  for (const icon of icons) icon.id = `icon-${icon.id}`;
  document.body.append(createSvg("svg", { display: "none" }, ...icons));
}

/** @type {(target: Element, name: string) => void} */
export function setIcon(target, name) {
  const href = `#icon-${name}`;
  const use = target.querySelector("use");
  if (!use)
    target.prepend(
      createSvg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, createSvg("use", { href })),
    );
  else if (use.getAttribute("href") !== href) use.setAttribute("href", href);
}

/** @type {(icon: string, label: string, action: () => unknown) => HTMLButtonElement} */
export function iconButton(icon, label, action) {
  const made = create("button", { className: "quiet", title: label, ariaLabel: label, onclick: () => action() });
  setIcon(made, icon);
  return made;
}

/**
 * The X of a list's row. The next row moves into its place, so the second half of a double click is ignored.
 * @type {(label: string, action: () => unknown) => HTMLButtonElement}
 */
export function removeButton(label, action) {
  const made = iconButton("close", label, action);
  made.classList.add("remove");
  made.onclick = ({ detail }) => detail > 1 || void action();
  return made;
}

/**
 * The value of a group of radio buttons.
 * @param {string} group
 */
export const chosen = (group) => /** @type {HTMLInputElement} */ (element(group).querySelector(":checked")).value;

/** @type {(group: string, value: string) => void} */
export function choose(group, value) {
  for (const radio of element(group).querySelectorAll("input")) radio.checked = radio.value === value;
}

/** @type {(group: string, action: (value: string) => unknown) => void} */
export const onChoice = (group, action) => element(group).addEventListener("change", () => action(chosen(group)));

/**
 * Sets a menu's options, unless it has them already: replacing them would close it while it is open.
 * @type {(menu: HTMLSelectElement, options: {value: string, text: string, disabled?: boolean}[]) => void}
 */
export function offer(menu, options) {
  const signature = JSON.stringify(options);
  if (menu.dataset.options === signature) return;
  menu.dataset.options = signature;
  const previous = menu.value;
  menu.replaceChildren(
    ...options.map((option) => create("option", { ...option, selected: option.value === previous })),
  );
}

/**
 * Shows a number in a field, unless the user is in the middle of typing there.
 * @type {(field: HTMLInputElement, value: number | "") => void}
 */
export function fill(field, value) {
  if (field.dataset.typing === undefined) field.value = String(value);
}

/**
 * Calls action with each number entered in a field, and NaN for one that is left empty.
 * @type {(field: HTMLInputElement, action: (value: number) => unknown) => void}
 */
export function onNumber(field, action) {
  field.addEventListener("input", () => {
    field.dataset.typing = "";
  });
  field.addEventListener("blur", () => delete field.dataset.typing);
  field.addEventListener("change", () => {
    delete field.dataset.typing;
    action(field.valueAsNumber);
  });
}

/** @typedef {[name: string, value: string]} Fact */

/**
 * Fills a description list.
 * @type {(id: string, facts: Fact[]) => void}
 */
export function listFacts(id, facts) {
  element(id).replaceChildren(...facts.flatMap(([name, value]) => [create("dt", {}, name), create("dd", {}, value)]));
}

/** @type {(id: string, action: (files: File[]) => unknown) => void} */
export function onFiles(id, action) {
  const field = input(id);
  field.addEventListener("change", () => {
    action([...(field.files ?? [])]);
    field.value = "";
  });
}

/** @type {(content: Blob, name: string) => void} */
export function download(content, name) {
  const href = URL.createObjectURL(content);
  create("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
