// What folds away: the sidebar's panels, the bars' menus and a tool's card.

import { element, onClick, press, reveal, setIcon } from "./dom.js";

/** The style sheets have this size too. */
const SMALL_SCREEN = "(max-width: 700px), (max-height: 440px)";

/**
 * On a small screen all panels start closed, and one closes again when its tab or a tool is tapped.
 * @param {MediaQueryList} small
 */
function setUpTabs(small) {
  const tabs = [...element("tabs").children];
  /** @param {Element} [wanted] */
  const open = (wanted = small.matches ? undefined : tabs[0]) => {
    for (const tab of tabs) {
      tab.ariaExpanded = String(tab === wanted);
      reveal(tab.getAttribute("aria-controls") ?? "", tab === wanted);
    }
  };
  for (const tab of tabs) onClick(tab.id, () => open(small.matches && tab.ariaExpanded === "true" ? undefined : tab));
  onClick("tools", () => small.matches && open());
  small.addEventListener("change", () => open());
  open();
}

/**
 * A menu closes once it is used or left. A large screen has room to keep that of the views open.
 * @param {MediaQueryList} small
 */
function setUpMenus(small) {
  const [tools, views] = [element("more-tools", HTMLDetailsElement), element("more-views", HTMLDetailsElement)];
  /** @param {EventTarget | null} [spared] */
  const close = (spared) => {
    for (const menu of [tools, views]) {
      if (!(spared instanceof Node && menu.contains(spared))) menu.open = menu === views && !small.matches;
    }
  };
  for (const menu of [tools, views]) menu.lastElementChild?.addEventListener("click", () => close());
  // Opening the menu is no change of view, as other clicks on its bar are.
  views.firstElementChild?.addEventListener("click", (event) => event.stopPropagation());
  addEventListener("pointerdown", ({ target }) => close(target));
  addEventListener("keydown", ({ key }) => key === "Escape" && close());
  small.addEventListener("change", () => close());
  close();
}

/** A folded card leaves its tool at work, and comes back with the next tool. */
function setUpCardFold() {
  const fold = element("card-fold");
  element("tools").addEventListener("click", ({ target }) => {
    const folded = target instanceof Node && fold.contains(target) && fold.ariaPressed !== "true";
    press(fold.id, folded);
    setIcon(fold, folded ? "unfold" : "fold");
  });
}

export function setUpLayout() {
  const small = matchMedia(SMALL_SCREEN);
  setUpTabs(small);
  setUpMenus(small);
  setUpCardFold();
}
