// Following a link opens what hides its target, highlights it and moves the focus there.
// Each entry of the history keeps its place, for Back, Forward and reload: the open folds, the focus and the scroll.
(() => {
  "use strict";
  const VIEW = ".session, #overview";
  const places = new Map();
  let entry; // the history entry that is on the screen
  let view; // and what it shows
  let departure; // the place at which a link was clicked
  let openedToPrint = [];

  // Rows off the screen have no true height, so a place is an element and where it stood, and no offset.
  function placeOf(link) {
    const elements = [...view.querySelectorAll("*")];
    const probes = [0.3, 0.5, 0.8].map((share) => document.elementFromPoint(innerWidth / 2, innerHeight * share));
    const mark = link ?? probes.find((element) => view.contains(element)) ?? view;
    return {
      open: [...view.querySelectorAll("details")].flatMap((fold, index) => (fold.open ? [index] : [])),
      focus: elements.indexOf(link ?? document.activeElement),
      mark: elements.indexOf(mark),
      top: mark.getBoundingClientRect().top,
    };
  }

  function restore(place) {
    const open = new Set(place.open);
    view.querySelectorAll("details").forEach((fold, index) => (fold.open = open.has(index)));
    const elements = view.querySelectorAll("*");
    focus(elements[place.focus] ?? view);
    const mark = elements[place.mark] ?? view;
    const restored = entry;
    // Rows take their true heights only as they come into view.
    (function align(frames) {
      if (entry !== restored || !view) return;
      scrollBy(0, mark.getBoundingClientRect().top - place.top);
      if (frames) requestAnimationFrame(() => align(frames - 1));
    })(3);
  }

  function leave(place) {
    if (!view) return;
    places.set(entry, place ?? placeOf());
    try {
      sessionStorage.setItem(`agentscore-${entry}`, JSON.stringify(places.get(entry)));
    } catch {
      // Without storage, only a reload loses the place.
    }
  }

  function storedPlace() {
    try {
      return places.get(entry) ?? JSON.parse(sessionStorage.getItem(`agentscore-${entry}`));
    } catch {
      return null;
    }
  }

  function reveal() {
    document.querySelector(".session .current")?.classList.remove("current");
    const named = document.getElementById(location.hash.slice(1));
    const target = named?.matches(".alias") ? named.parentElement : named;
    if (!target?.closest(VIEW)) return null;
    for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
    if (target.matches(".diff")) target.querySelector(".rest")?.setAttribute("open", "");
    if (!target.matches(VIEW)) target.classList.add("current");
    return target;
  }

  function focus(control) {
    if (control.tabIndex < 0) control.tabIndex = -1;
    control.focus({ preventScroll: true });
  }

  function arrive() {
    if (!history.state?.entry) history.replaceState({ ...history.state, entry: Math.random() }, "");
    history.scrollRestoration = "manual";
    entry = history.state.entry;
    view = [...document.querySelectorAll(VIEW)].find((each) => !each.hidden);
    if (!view) return;
    const target = reveal();
    const place = storedPlace();
    if (place) {
      restore(place);
    } else if (target) {
      focus(target.matches("details") ? target.firstElementChild : target);
      if (target === view) scrollTo(0, 0);
      else target.scrollIntoView();
    }
  }

  addEventListener("click", (event) => {
    const link = event.target.closest?.('a[href^="#"]');
    if (!link || !view) return;
    if (link.hash === location.hash) reveal();
    else departure = placeOf(view.contains(link) ? link : null);
  });
  // This runs before `report.js` changes the view. A new entry has no state, and the browser may have jumped already.
  addEventListener("popstate", () => {
    leave(history.state ? null : departure);
    view = departure = null;
    setTimeout(arrive);
  });
  addEventListener("pagehide", () => leave());
  addEventListener("DOMContentLoaded", () => setTimeout(arrive));

  addEventListener("beforeprint", () => {
    const folds = document.querySelectorAll(".printed, details:has(.printed), .printed ~ .diff .rest");
    openedToPrint = [...folds].filter((fold) => !fold.open);
    for (const fold of openedToPrint) fold.open = true;
  });
  addEventListener("afterprint", () => openedToPrint.splice(0).forEach((fold) => (fold.open = false)));
})();
