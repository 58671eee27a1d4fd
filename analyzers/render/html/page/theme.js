/* exported themeButton */

const THEME_KEY = "gapscope-theme";

/** A sandboxed frame has no storage. The choice then lasts until the page is closed. @param {(storage: Storage) => string | null | void} use */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

// The page follows the system's theme, unless the reader has chosen the other.
function themeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (system.matches ? "dark" : "light");
  const root = document.documentElement.dataset;
  let chosen = withStorage((storage) => storage.getItem(THEME_KEY));
  const apply = () => {
    root.theme = chosen || systemTheme();
    view.textContent = root.theme === "dark" ? "Light theme" : "Dark theme";
    redrawAll();
  };
  const view = button("", () => {
    const other = root.theme === "dark" ? "light" : "dark";
    chosen = other === systemTheme() ? null : other;
    withStorage((storage) => (chosen ? storage.setItem(THEME_KEY, chosen) : storage.removeItem(THEME_KEY)));
    apply();
  });
  system.addEventListener("change", apply);
  apply();
  return view;
}
