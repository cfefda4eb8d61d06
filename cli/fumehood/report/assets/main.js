// Starts the page. `index.html#<id>` opens that item.

function openLinkedItem() {
  const linked = new URLSearchParams(`id=${location.hash.slice(1).replace(/[+&]/g, encodeURIComponent)}`).get("id");
  if (linked) openItem(items.find((item) => item.id === linked));
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

Object.assign(byId("detail"), {
  onclose: () => history.replaceState(null, "", "#"),
  onclick: ({ target, currentTarget }) => target === currentTarget && target.close(), // the backdrop
  onkeydown: ({ key, currentTarget }) => currentTarget.querySelector({ ArrowLeft: ".back", ArrowRight: ".forth" }[key] ?? ":not(*)")?.click(),
});
byId("theme").onclick = switchTheme;
addEventListener("hashchange", openLinkedItem);

showOverview();
showTable();
openLinkedItem();
