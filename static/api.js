// Swagger UI leaves its choices unnamed, and its scrolling examples out of the keyboard's reach.
const docs = document.getElementById("swagger-ui");
new MutationObserver(() => {
  for (const example of docs.querySelectorAll("pre:not([tabindex])")) example.tabIndex = 0;
  for (const choice of docs.querySelectorAll("[data-param-name] select:not([aria-label])")) {
    choice.ariaLabel = choice.closest("[data-param-name]").dataset.paramName;
  }
}).observe(docs, { childList: true, subtree: true });
