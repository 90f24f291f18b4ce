// The served pages' behaviour. The only HTML that it inserts is a fragment that this server rendered and escaped.
"use strict";

const strings = document.body.dataset;
const POLL_MILLISECONDS = 400;

function showMessage(container, className, text) {
  container.replaceChildren(Object.assign(document.createElement("p"), { className, textContent: text }));
}

// Loads `url` into `container`, and returns whether that succeeded.
async function loadFragment(container, url) {
  try {
    const response = await fetch(url);
    if (response.ok) container.innerHTML = await response.text();
    else showMessage(container, "error", (await response.json()).error);
    return response.ok;
  } catch {
    showMessage(container, "error", strings.offline);
    return false;
  }
}

async function listFiles(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const files = [];
  // readEntries returns a directory in batches.
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const child of batch) if (!/^(\.|~\$)/.test(child.name)) files.push(...(await listFiles(child)));
  }
  return files;
}

// Calls `handleDrop` for files dropped anywhere on the page, which the browser would otherwise open.
function acceptDrops(handleDrop) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") handleDrop(event.dataTransfer);
    });
  }
}

function setUpFactsForm(form) {
  const { text, file } = form.elements;
  const button = form.querySelector("[type=submit]");
  const label = button.textContent;
  const showBusy = () => Object.assign(button, { disabled: true, textContent: form.dataset.busy });
  const submitFile = () => {
    showBusy();
    form.submit();
  };
  form.addEventListener("submit", showBusy);
  // After Back, the earlier file would take precedence over newly typed facts.
  window.addEventListener("pageshow", () => {
    Object.assign(button, { disabled: false, textContent: label });
    file.value = "";
  });
  file.addEventListener("change", () => file.files.length && submitFile());
  form.querySelector("[data-example]").addEventListener("click", ({ target }) => (text.value = target.dataset.example));
  acceptDrops(({ files }) => {
    const firstFile = new DataTransfer();
    firstFile.items.add(files[0]);
    file.files = firstFile.files;
    submitFile();
  });
}

async function followJob(card, job) {
  const url = `/fragments/upload?${new URLSearchParams({ job })}`;
  while ((await loadFragment(card, url)) && !card.querySelector("[data-stage=done], [data-stage=failed]")) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

function setUpUpload(zone) {
  const jobs = document.getElementById("jobs");
  const addCard = () => {
    jobs.prepend(document.getElementById("sending").content.cloneNode(true));
    return jobs.firstElementChild;
  };
  const uploadFiles = (files) => {
    if (!files.length) return;
    const card = addCard();
    if (files.length > Number(zone.dataset.maxCount)) return showMessage(card, "error", zone.dataset.tooMany);
    if (files.reduce((total, file) => total + file.size, 0) > Number(zone.dataset.maxBytes)) {
      return showMessage(card, "error", zone.dataset.tooLarge);
    }
    const body = new FormData();
    for (const file of files) body.append("files", file);
    // fetch does not report an upload's progress.
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.upload.onprogress = ({ loaded, total }) => (card.querySelector("progress").value = loaded / total);
    request.onloadend = () => {
      if (request.status !== 202) return showMessage(card, "error", request.response?.error ?? strings.offline);
      history.replaceState(null, "", `?${new URLSearchParams({ job: request.response.id })}`);
      followJob(card, request.response.id);
    };
    request.open("POST", `/api/uploads?lang=${document.documentElement.lang.slice(0, 2)}`);
    request.send(body);
  };
  zone.querySelector("input").addEventListener("change", ({ target }) => {
    uploadFiles([...target.files]);
    target.value = "";
  });
  acceptDrops(async ({ items }) => {
    const fileLists = [...items]
      .filter((item) => item.kind === "file")
      .map((item) => (item.webkitGetAsEntry()?.isDirectory ? listFiles(item.webkitGetAsEntry()) : [item.getAsFile()]));
    uploadFiles((await Promise.all(fileLists)).flat());
  });
  if (jobs.dataset.job) followJob(addCard(), jobs.dataset.job);
}

function setUpGraph(graph) {
  const highlightEdges = ({ target }) => {
    const id = target.closest("[data-id]")?.dataset.id;
    for (const edge of graph.querySelectorAll(".edge")) {
      edge.classList.toggle("active", id === edge.dataset.source || id === edge.dataset.target);
    }
  };
  graph.parentElement.addEventListener("mouseover", highlightEdges);
  graph.parentElement.addEventListener("focusin", highlightEdges);
}

function setUpDialog(dialog) {
  document.addEventListener("click", ({ target }) => {
    if (!target.dataset.dialog) return;
    // Each request has its own element, so that a late response cannot replace a newer one.
    const content = Object.assign(document.createElement("div"), { className: "dialog-content" });
    dialog.querySelector(".dialog-content").replaceWith(content);
    showMessage(content, "muted", strings.loading);
    dialog.showModal();
    loadFragment(content, target.dataset.dialog);
  });
}

function setUpFragment(container) {
  if (!container.children.length) showMessage(container, "muted", strings.loading);
  loadFragment(container, container.dataset.fragment);
}

document.querySelectorAll("#facts").forEach(setUpFactsForm);
document.querySelectorAll("#upload").forEach(setUpUpload);
document.querySelectorAll("#graph").forEach(setUpGraph);
document.querySelectorAll("dialog").forEach(setUpDialog);
document.querySelectorAll("[data-fragment]").forEach(setUpFragment);
