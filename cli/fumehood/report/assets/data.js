// Reads the data that page.py puts in the page.

const overview = JSON.parse(byId("data-overview").textContent);

const COLUMNS = ["id", "name", "status", "kind", "source", "bytes", "cost", "values", "problem", "grade", "wrong", "change"];

const items = overview.rows.map((row, number) => {
  const item = { number, seconds: overview.seconds[number] ?? null };
  COLUMNS.forEach((column, index) => (item[column] = row[index]));
  return item;
});

// `lines.0.amount` is scored as `lines.amount`.
const fieldOf = (path) => path.replace(/^rows\.\d+\.|\.\d+(?=\.|$)/g, "");

async function entryOf(name, item) {
  const block = byId(`data-${name}-${Math.floor(item.number / overview.blockItems)}`);
  if (!block) return undefined;
  const packed = Uint8Array.from(atob(block.textContent), (character) => character.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(stream).json())[item.number];
}

async function detailsOf(item) {
  const [details, exhibits] = await Promise.all([entryOf("items", item), entryOf("exhibits", item)]);
  return { ...details, exhibits };
}

// How many items have each value, the commonest first.
function tally(column) {
  const counts = new Map();
  for (const item of items) if (item[column] !== null) counts.set(item[column], (counts.get(item[column]) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}
