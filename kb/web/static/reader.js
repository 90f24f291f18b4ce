// Links the nodes of a judgment's trees with their words. A standalone judgment page embeds this file.
"use strict";

function selectTab(reader, name) {
  for (const tab of reader.querySelectorAll("[data-tab]")) tab.setAttribute("aria-selected", tab.dataset.tab === name);
  for (const panel of reader.querySelectorAll("[data-panel]")) panel.hidden = panel.dataset.panel !== name;
}

function findSegments(reader, nodes) {
  const spans = nodes.map((node) => [Number(node.dataset.start), Number(node.dataset.end)]);
  return [...reader.querySelectorAll(".text span")].filter(({ dataset }) =>
    spans.some(([start, end]) => Number(dataset.start) >= start && Number(dataset.end) <= end),
  );
}

// Highlights the words of `node` and, for a root, those of its arguments. Returns the node's first segment.
function selectNode(reader, node) {
  for (const element of reader.querySelectorAll(".selected, .related")) element.classList.remove("selected", "related");
  const relatedNodes = node.matches(".root") ? [...node.closest(".tree").querySelectorAll("ul .node")] : [];
  for (const segment of findSegments(reader, relatedNodes)) segment.classList.add("related");
  const segments = findSegments(reader, [node]);
  for (const element of [node, ...segments]) element.classList.add("selected");
  return segments[0];
}

document.addEventListener("click", ({ target }) => {
  const reader = target.closest(".reader");
  if (!reader) return;
  const tab = target.closest("[data-tab]");
  if (tab) {
    selectTab(reader, tab.dataset.tab);
  } else if (target.matches(".node")) {
    const block = reader.matches(".judgment") ? "center" : "nearest";
    selectNode(reader, target)?.scrollIntoView({ block, behavior: "smooth" });
  } else if (target.dataset.node) {
    const [start, end] = target.dataset.node.split("-");
    const node = reader.querySelector(`.tree .node[data-start="${start}"][data-end="${end}"]`);
    if (!node) return;
    selectTab(reader, "events");
    selectNode(reader, node);
    // Only the panel scrolls, so that the clicked words stay under the pointer.
    const panel = node.closest("[data-panel], .trees");
    panel.scrollTop += node.getBoundingClientRect().top - panel.getBoundingClientRect().top - 60;
  }
});
