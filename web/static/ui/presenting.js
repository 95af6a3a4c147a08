import { onClick } from "./dom.js";

/** Hides the panels and fills the screen. Where full screen is refused, as on an iPhone, it fills the window. */
export function setUpPresenting() {
  const { classList } = document.body;
  /** @param {boolean} presenting */
  const present = (presenting) => {
    classList.toggle("presenting", presenting);
    if (presenting) document.documentElement.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) document.exitFullscreen();
  };
  onClick("present", () => present(!classList.contains("presenting")));
  onClick("stop-presenting", () => present(false));
  addEventListener(
    "keydown",
    (event) => event.key === "Escape" && !document.querySelector("dialog[open]") && present(false),
  );
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || present(false));
}
