// The panel that explains one item.

const part = (title, ...body) => body.flat(Infinity).some(Boolean) && el("section", el("h3", title), body);

function facts({ record, change }) {
  const { usage, correction } = record;
  const related = (id) => id !== null && button(".link", () => openItem(items.find((item) => item.id === id)), id);
  const tokens = `${count(usage.input_tokens)} tokens in, ${count(usage.output_tokens)} out`;
  const entries = {
    File: record.bytes !== null && [record.media_type, fileSize(record.bytes)].filter(Boolean).join(", "),
    Named: record.name,
    "Came from": related(record.parent),
    "Same bytes as": related(record.duplicate_of),
    "Answered by": record.specialist && `${record.specialist}, on ${record.model}${record.source === "memory" ? ", from memory" : ""}`,
    Cost: `${dollars(usage.cost_usd)} in this run${usage.model_calls ? `: ${counted(usage.model_calls, "call")}, ${tokens}` : ""}`,
    Reviewed: correction && `by ${correction.by}, ${moment(correction.at)}`,
    "The run before": change?.status && `${change.status}${change.sort === "edited" ? ", with other bytes" : ""}`,
    "SHA-256": record.sha256 && el("code", record.sha256),
  };
  return el("dl", Object.entries(entries).map(([label, value]) => (value ? [el("dt.quiet", label), el("dd", value)] : null)));
}

function concerns({ record, grade }) {
  const { error, doubts } = record;
  const concern = (tone, title, ...text) => el(`p.concern.${tone}`, el("b", title), " ", text);
  const difference = ({ expected, actual }) => (expected ?? actual) !== null && ["expected ", shown(expected), ", got ", shown(actual), ". "];
  return [
    error && !doubts.some((doubt) => doubt.message === error.message) && concern(toneOf(record.status), error.code, error.message),
    doubts.map((doubt) => concern("warn", doubt.code, doubt.message)),
    (grade?.failures ?? []).map((check) =>
      concern("bad", `eval: ${check.name}`, difference(check), check.note !== error?.message && check.note),
    ),
  ];
}

function hiddenText({ reason, page, characters, sample }) {
  const where = page === null ? "" : `, page ${page}`;
  return el("div.turn", el("small.quiet", `${reason}${where}, ${counted(characters, "character")}`), el("pre", sample));
}

function turn({ role, content, tool_calls: tools }) {
  return el("div.turn", el("small.quiet", role, tools.map((tool) => [" ", badge(tool, "accent")])), content && el("pre", content));
}

function waterfall(spans) {
  const start = spans[0].start;
  const length = spans.reduce((latest, span) => Math.max(latest, span.end), start) - start || 1;
  const ids = new Set(spans.map((span) => span.span_id));
  const tones = { generation: "accent", tool: "good" };
  const drawn = new Set(); // a damaged trace may have a cycle
  const rows = (span, depth) => {
    if (drawn.has(span)) return null;
    drawn.add(span);
    const label = el("span.label", span.name);
    label.style.paddingLeft = `${depth * 0.8}rem`;
    const bar = meter(span.error ? "bad" : (tones[span.type] ?? "plain"), (span.end - span.start) / length, (span.start - start) / length);
    const attributes = [span.type, ...Array.from(leaves(span.attributes), ([name, value]) => `${name}: ${value}`), span.error];
    const row = el("details", el("summary.bar", label, bar, el("span.number", duration(span.end - span.start))), el("pre", attributes.filter(Boolean).join("\n")));
    return [row, spans.filter((child) => child.parent_id === span.span_id).map((child) => rows(child, depth + 1))];
  };
  return el("div.waterfall", spans.filter((span) => !ids.has(span.parent_id)).map((span) => rows(span, 0)));
}

function exhibitParts(details) {
  const { record, exhibits } = details;
  if (!exhibits) return el("p.quiet", "This run is too large for the page to hold every thumbnail, text and trace. “fumehood trace ID” prints this item's trace.");
  const hasQuotes = Object.keys(record.evidence).length > 0;
  return [
    exhibits.text !== null
      ? part(exhibits.textIsCut ? "The start of the text" : "The text", markedText(exhibits.text, details))
      : hasQuotes && el("p.quiet", "Run with --keep-text to see these quotes in the whole text."),
    exhibits.spans.length > 0 && part(record.source === "memory" ? "Trace, from the run that answered" : "Trace", waterfall(exhibits.spans)),
  ];
}

function neighbour(item, step, label) {
  const place = view.matching.indexOf(item);
  const next = place < 0 ? undefined : view.matching[place + step];
  return Object.assign(button(step < 0 ? ".back" : ".forth", () => openItem(next), label), { disabled: !next });
}

async function openItem(item) {
  if (!item) return;
  const details = await detailsOf(item);
  const { record, exhibits } = details;
  const panel = byId("detail");
  const thumbnail = exhibits?.thumbnail && Object.assign(el("img"), { alt: "Thumbnail", src: `data:image/jpeg;base64,${exhibits.thumbnail}` });
  const title = el("h2", el("bdi", record.id), " ", badge(record.status), " ", item.grade && badge(`eval: ${item.grade}`, toneOf(item.grade)));
  fill(panel, el(
    "article",
    el("header", title, el("nav", neighbour(item, -1, "Previous"), neighbour(item, 1, "Next"), button("", () => panel.close(), "Close"))),
    el("div.identity", el("div", record.summary !== null && el("p.summary", el("bdi", record.summary)), facts(details)), thumbnail),
    concerns(details),
    part("Fields", fieldsTable(details)),
    part("Hidden text, kept from the model", record.hidden_text.map(hiddenText)),
    exhibitParts(details),
    part("Transcript", record.transcript.map(turn)),
  ));
  if (!panel.open) panel.showModal();
  panel.focus();
  panel.scrollTop = 0;
  const mistake = panel.querySelector("mark.bad") ?? panel.querySelector("mark.good");
  if (mistake) mistake.parentElement.scrollTop = mistake.offsetTop - 100;
  history.replaceState(null, "", `#${encodeURIComponent(record.id)}`);
}
