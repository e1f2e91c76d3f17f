"use strict";
const form = document.querySelector("form");
const progress = document.getElementById("progress");
const highlight = (on) => form.classList.toggle("dragging", on);

function withdrawVerdict() {
  if (!document.querySelector(".verdict")) return;
  document.body.classList.add("outdated");
  document.title = "Not checked yet · Vidimus";
}

document.getElementById("drop").hidden = false;
form.addEventListener("change", () => {
  withdrawVerdict();
  progress.textContent = "";
});
form.addEventListener("submit", () => (progress.textContent = "Checking…"));
addEventListener("pageshow", () => (progress.textContent = ""));

addEventListener("dragover", (event) => {
  event.preventDefault();
  highlight(true);
});
addEventListener("dragleave", (event) => highlight(event.relatedTarget !== null));
addEventListener("drop", (event) => {
  event.preventDefault();
  highlight(false);
  withdrawVerdict();
  if (event.dataTransfer.files.length !== 1) {
    form.reset();
    progress.textContent = "Drop one file at a time.";
    return;
  }
  form.elements.file.files = event.dataTransfer.files;
  form.requestSubmit();
});
