"use strict";
const form = document.querySelector("form");
const input = form.elements.file;
const progress = document.getElementById("progress");
const highlight = (on) => form.classList.toggle("dragging", on);

for (const local of document.querySelectorAll(".local")) {
  const time = new Date(local.previousElementSibling.firstElementChild.dateTime);
  local.lastElementChild.textContent = time.toLocaleString(document.documentElement.lang, { dateStyle: "long", timeStyle: "long" });
  local.hidden = false;
}

function withdrawVerdict() {
  const unchecked = document.querySelector(".unchecked h1");
  if (!unchecked) return;
  document.body.classList.add("outdated");
  document.title = `${unchecked.textContent} · Vidimus`;
}

function chosen() {
  withdrawVerdict();
  const refusal = input.files.length > form.dataset.maxFiles ? form.dataset.tooMany : "";
  input.setCustomValidity(refusal);
  progress.textContent = refusal;
}

document.getElementById("drop").hidden = false;
form.addEventListener("change", chosen);
form.addEventListener("submit", () => (progress.textContent = form.dataset.checking));
addEventListener("pageshow", () => (progress.textContent = ""));

addEventListener("dragover", (event) => {
  event.preventDefault();
  highlight(true);
});
addEventListener("dragleave", (event) => highlight(event.relatedTarget !== null));
addEventListener("drop", (event) => {
  event.preventDefault();
  highlight(false);
  input.files = event.dataTransfer.files;
  chosen();
  form.requestSubmit();
});
