"use strict";
const form = document.querySelector("form");
const progress = document.getElementById("progress");
const highlight = (on) => form.classList.toggle("dragging", on);

document.getElementById("drop").hidden = false;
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
  if (event.dataTransfer.files.length !== 1) {
    progress.textContent = "Drop one file at a time.";
    return;
  }
  form.elements.file.files = event.dataTransfer.files;
  form.requestSubmit();
});
