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

for (const input of document.querySelectorAll("input[data-max-bytes]")) {
  const limit = Number(input.dataset.maxBytes);
  input.addEventListener("change", () => input.setCustomValidity(""));
  input.form.addEventListener("drop", () => input.setCustomValidity(""));
  // On submit, since the button that only checks a file skips the browser's validation.
  input.form.addEventListener("submit", (event) => {
    if (!(input.files[0]?.size > limit)) return;
    event.preventDefault();
    input.setCustomValidity(`The file is over the limit of ${Math.floor(limit / 2 ** 20)} MB. Try it as gzip or zip.`);
    input.reportValidity();
  });
}

for (const select of document.querySelectorAll("select[data-readers-zone]")) {
  // A browser may know a zone by an older name, such as Asia/Calcutta, so it names the options too.
  const own = readersTime.resolvedOptions().timeZone;
  const isOwn = ({ value }) => {
    try {
      return new Intl.DateTimeFormat("en", { timeZone: value }).resolvedOptions().timeZone === own;
    } catch {
      return false;
    }
  };
  const options = [...select.options];
  select.value = (options.find(({ value }) => value === own) ?? options.find(isOwn))?.value ?? "";
}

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
