export const THEMES = { system: "Match my device", light: "Light", dark: "Dark" };

export function applyTheme(theme = localStorage.getItem("theme") ?? "system") {
  localStorage.setItem("theme", theme);
  document.documentElement.dataset.theme = theme;
}
