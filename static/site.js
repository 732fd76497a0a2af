// Small comforts. Every page works without them.

const readersTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

function addReadersTime(root) {
  for (const time of root.querySelectorAll("time[data-offset]")) {
    const instant = new Date(time.dateTime);
    if (-instant.getTimezoneOffset() !== Number(time.dataset.offset)) {
      time.append(` (${readersTime.format(instant)} your time)`);
    }
    delete time.dataset.offset;
  }
}

addReadersTime(document);
document.addEventListener("htmx:load", (event) => addReadersTime(event.target));

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("focusin", (event) => {
  if (event.target.matches("[data-select]")) event.target.select();
});

for (const zone of document.querySelectorAll(".drop")) {
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    zone.querySelector("input").files = event.dataTransfer.files;
  });
}

for (const current of document.querySelectorAll(".tabs [aria-current]")) {
  current.parentElement.scrollLeft = current.offsetLeft - current.parentElement.clientWidth / 3;
}
