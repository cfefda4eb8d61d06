// One item's values, each beside what was expected, what it was before, and the words that it came from.

const isMoney = (value) => Object.keys(value).sort().join() === "amount,currency";

// Each value by its path, such as `lines.0.amount`.
function leaves(value, path = "", found = new Map()) {
  if (value === null || typeof value !== "object" || !Object.keys(value).length) return path ? found.set(path, value) : found;
  if (path && isMoney(value)) return found.set(path, value.amount).set(`${path}.currency`, value.currency);
  for (const [key, inner] of Object.entries(value)) leaves(inner, path ? `${path}.${key}` : key, found);
  return found;
}

function fieldsTable({ record, grade, change, exhibits }) {
  const values = leaves(record.result);
  const before = leaves(change?.result ?? null);
  const overruled = leaves(record.overruled);
  const rowOf = (path) => (!values.has(path) && values.has(path.replace(/\.amount$/, "")) ? path.replace(/\.amount$/, "") : path);
  const checks = new Map((grade?.fields ?? []).map((check) => [rowOf(check.name), check]));
  const quotes = new Map(Object.entries(record.evidence).map(([path, evidence]) => [rowOf(path), { ...evidence, around: exhibits?.around[path] }]));
  const paths = [...new Set([...values.keys(), ...checks.keys()])];
  if (!paths.length) return null;

  const rows = paths.map((path) => {
    const [check, evidence] = [checks.get(path), quotes.get(path)];
    const value = values.has(path) ? values.get(path) : check.actual;
    const differs = (others) => others.has(path) && JSON.stringify(others.get(path)) !== JSON.stringify(value);
    const doubts = record.doubts.filter((doubt) => doubt.field === path);
    return el(
      check && !check.passed ? "tr.wrong" : "tr",
      el("th", path),
      el(
        "td",
        shown(value),
        differs(overruled) && el("small.quiet", "corrected; the model said ", shown(overruled.get(path))),
        differs(before) && el("small.quiet", "the run before: ", shown(before.get(path))),
        doubts.map((doubt) => el("small.says-warn", doubt.message)),
      ),
      checks.size > 0 && el("td", check && expectedCell(check)),
      quotes.size > 0 && el("td", evidence && quoteCell(evidence)),
    );
  });
  return grid(["Field", "Value", checks.size > 0 && "Expected", quotes.size > 0 && "Quote"].filter(Boolean), rows);
}

function quoteCell({ quote, page, around }) {
  const [before, after] = Array.isArray(around) ? around.map((words) => el("bdi", words.replace(/\s+/g, " "))) : [];
  return [el("q", quote), page !== null && el("small.quiet", `page ${page}`), before && el("small.quiet.around", "…", before, el("b", quote), after, "…")];
}

function expectedCell({ passed, expected, note }) {
  return [el(passed ? "b.says-good" : "b.says-bad", passed ? "✓ " : "✗ "), shown(expected), note && el("small.quiet", note)];
}

// The kept text, with each quote marked, and each expected value that the answer missed.
function markedText(text, { record, grade }) {
  const characters = Array.from(text); // offsets count code points
  const isWrong = (path) => grade?.fields.some((check) => check.name === path && !check.passed);
  const marks = Object.entries(record.evidence).map(([path, { start, end }]) => ({ start, end, title: path, tone: isWrong(path) ? "bad" : "accent" }));
  for (const { name, passed, expected } of grade?.fields ?? []) {
    const wanted = String(expected ?? "");
    const at = passed || wanted.length < 2 ? -1 : text.search(new RegExp(wanted.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), "i"));
    if (at < 0) continue;
    const start = Array.from(text.slice(0, at)).length;
    marks.push({ start, end: start + Array.from(wanted).length, title: `expected ${name}`, tone: "good" });
  }
  const parts = [];
  let position = 0;
  for (const { start, end, title, tone } of marks.sort((a, b) => a.start - b.start)) {
    if (start < position || end > characters.length) continue;
    const mark = el(`mark.${tone}`, characters.slice(start, end).join(""));
    mark.dataset.field = inert(title);
    parts.push(characters.slice(position, start).join(""), mark);
    position = end;
  }
  return el("pre", parts, characters.slice(position).join(""));
}
