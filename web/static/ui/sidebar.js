import { element, onClick, reveal } from "./dom.js";

const TABS = ["scene", "tour", "save", "engine"];

/** On a phone the sidebar is a sheet, which starts closed and closes again when its open tab or a tool is tapped. */
export function setUpSidebar() {
  const phone = matchMedia("(max-width: 700px)");
  let current = "";
  /** @param {string} name */
  const open = (name) => {
    current = name || (phone.matches ? "" : "scene");
    for (const tab of TABS) {
      element(`tab-${tab}`).ariaExpanded = String(tab === current);
      reveal(`panel-${tab}`, tab === current);
    }
  };
  for (const tab of TABS) onClick(`tab-${tab}`, () => open(phone.matches && tab === current ? "" : tab));
  onClick("tools", () => phone.matches && open(""));
  phone.addEventListener("change", () => open(""));
  open("");
}
