// Swagger UI has dark colours of its own, which go by this class.
const dark = matchMedia("(prefers-color-scheme: dark)");
const followScheme = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", followScheme);
followScheme();

// Swagger UI leaves its choices unnamed, and its scrolling examples out of the keyboard's reach.
const docs = document.getElementById("swagger-ui");
new MutationObserver(() => {
  for (const example of docs.querySelectorAll("pre:not([tabindex])")) example.tabIndex = 0;
  for (const choice of docs.querySelectorAll("[data-param-name] select:not([aria-label])")) {
    choice.ariaLabel = choice.closest("[data-param-name]").dataset.paramName;
  }
}).observe(docs, { childList: true, subtree: true });
