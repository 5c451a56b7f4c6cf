// The page reads and prints without this script.

// An enlarged picture is a step in the history, so that Back closes it.
const viewer = document.getElementById("viewer");
for (const picture of document.querySelectorAll(".picture")) {
  picture.addEventListener("click", () => {
    viewer.lastElementChild.replaceChildren(picture.querySelector("img").cloneNode());
    viewer.showModal();
    history.pushState("viewer", "");
    // Going back, Chromium jumps to the last link followed, and not to where the reader was.
    const place = scrollY;
    const restore = () => requestAnimationFrame(() => scrollTo(scrollX, place));
    addEventListener("popstate", restore, { once: true });
  });
}
viewer.addEventListener("close", () => {
  if (history.state === "viewer") history.back();
});
addEventListener("popstate", () => viewer.close());

for (const link of document.querySelectorAll("a.unfolds")) {
  link.addEventListener("click", () => {
    const target = document.getElementById(link.hash.slice(1));
    for (const fold of target.querySelectorAll("details")) fold.open = true;
  });
}

// Phones draw no scroll bar, so a table that hides columns says so.
const watcher = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    target.previousElementSibling.hidden = target.scrollWidth <= target.clientWidth;
  }
});
for (const box of document.querySelectorAll(".numbers")) watcher.observe(box);
