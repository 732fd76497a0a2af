// The server gets only the names of a folder's files. This sends their paths too.

for (const input of document.querySelectorAll("input[webkitdirectory]")) {
  input.form.addEventListener("submit", () => {
    input.form.elements.paths.value = Array.from(input.files, (file) => file.webkitRelativePath).join("\n");
  });
}
