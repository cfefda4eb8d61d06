// Everything above the table: totals, charts, the evaluation and the changes.

const card = (title, aside, ...body) => el("article.card", el("h2", title, aside && el("span", aside)), body);

function barRow(label, tone, share, figure, action) {
  const parts = [el("span.label", label), meter(tone, share), el("span.number", figure)];
  return action ? button(".bar", action, parts) : el("div.bar", parts);
}

function showHeading({ run, evaluationIsOld }) {
  const models = [...new Set(Object.values(run.specialists).map((specialist) => specialist.model))];
  const folder = run.input.split("/").slice(-2).join("/");
  fill(byId("about"), [folder, moment(run.started), ...models, `run ${run.run_id}`].join("  ·  ")).title = inert(run.input);
  const notices = [
    run.mock && "This run used the fake model: its answers and prices are pretend. For a real one, run “fumehood connect”.",
    !run.complete && "This run was stopped before it finished.",
    run.remaining > 0 && `--limit left ${counted(run.remaining, "item")} for later.`,
    evaluationIsOld && "The saved evaluation is from before the last run or review, so it is left out. Run “fumehood eval” first.",
  ];
  fill(byId("notices"), notices.filter(Boolean).map((text) => el("p.notice", text)));
}

function showTotals({ run, evaluation }) {
  const total = (label, figure, note) => el("div", el("span.quiet", label), el("strong", figure), el("small.quiet", note));
  const { review = 0, error = 0 } = run.statuses;
  const tokens = run.usage.input_tokens + run.usage.output_tokens;
  fill(byId("totals"), [
    total("Items", count(run.total), `in ${duration(run.seconds)}`),
    total("Need a look", count(review + error), `${count(review)} to review, ${counted(error, "error")}`),
    evaluation && total("Field accuracy", percent(evaluation.accuracy), `on ${counted(evaluation.total, "scored item")}`),
    total("Cost", dollars(run.usage.cost_usd), `${counted(run.usage.model_calls, "call")}, ${counted(tokens, "token")}`),
    total("Saved by memory", dollars(run.saved_usd), `${count(run.sources.memory ?? 0)} remembered`),
  ]);
}

function tallyCard(title, column) {
  const bars = tally(column).map(([value, many]) =>
    barRow(value, toneOf(value), many / items.length, count(many), () => showOnly({ [column]: value })),
  );
  return card(title, null, bars);
}

function columnChart(columns, first, last) {
  const tallest = Math.max(...columns.map((column) => column.value)) || 1;
  const bars = columns.map(({ value, title, tone = "accent" }) => {
    const bar = el(`span.${tone}`);
    bar.style.height = `${value ? Math.max(3, (value / tallest) * 100) : 0}%`;
    return Object.assign(el("div", bar), { title });
  });
  return [el("div.columns", bars), el("div.axis.quiet", el("span", first), el("span", last))];
}

function timeCard() {
  const times = Object.values(overview.seconds).sort((a, b) => a - b);
  if (!times.length) return card("Time per item", null, el("p.quiet", "No traces were saved. MODE=full saves them."));
  const longest = times.at(-1) || 0.001;
  const bins = new Array(24).fill(0);
  for (const time of times) bins[Math.min(bins.length - 1, Math.floor((time / longest) * bins.length))] += 1;
  const edge = (index) => duration((index * longest) / bins.length);
  const columns = bins.map((value, index) => ({ value, title: `${edge(index)} to ${edge(index + 1)}: ${count(value)}` }));
  const sample = times.length < items.length ? ` of ${count(times.length)}` : "";
  return card("Time per item", `median${sample}: ${duration(times[times.length >> 1])}`, columnChart(columns, "0", duration(longest)));
}

function historyCard({ history, run: latest }) {
  const columns = history.map((run) => ({
    value: run.usage.cost_usd,
    title: `${moment(run.started)}: ${dollars(run.usage.cost_usd)}, ${counted(run.total, "item")}, ${duration(run.seconds)}`,
    tone: run.run_id === latest.run_id ? "accent" : "plain",
  }));
  const most = dollars(Math.max(...columns.map((column) => column.value)));
  return card("Cost per run", `highest: ${most}`, columnChart(columns, moment(history[0].started), "this run"));
}

// A list of which the page holds only the first entries.
function folded(title, { count: many, first }, line, open = false) {
  const rest = many > first.length && el("li.quiet", `and ${count(many - first.length)} more`);
  const list = el("ul", first.map((entry) => el("li", line(entry))), rest);
  return many > 0 && Object.assign(el("details", el("summary", `${count(many)} ${title}`), list), { open });
}

function evaluationCard(evaluation) {
  const fields = Object.entries(evaluation.fields).sort(([, a], [, b]) => a.right / a.total - b.right / b.total);
  const bars = fields.map(([name, { right, total }]) => {
    const showWrong = right < total && (() => showOnly({ wrong: name }));
    const bar = barRow(name, showWrong ? "warn" : "good", right / total, percent(right / total), showWrong);
    return Object.assign(bar, { title: `${inert(name)}: ${count(right)} of ${count(total)} right` });
  });
  const unscored = evaluation.unscored ? `, ${count(evaluation.unscored)} unscored` : "";
  return card(
    ["Evaluation ", badge(evaluation.passed ? "pass" : "fail")],
    `${count(evaluation.asExpected)} of ${counted(evaluation.total, "item")} as expected${unscored}`,
    evaluation.problems.map((problem) => el("p.notice", problem)),
    el("div.tall", bars),
    evaluation.corrected > 0 && el("p.quiet", `Right only after a person's correction: ${count(evaluation.corrected)}`),
    folded("without a current record", evaluation.missing, ({ id, note }) => [el("b", id), " ", note]),
  );
}

function comparisonCard(comparison, accuracy) {
  const line = ({ id, name, before, after }) => [
    button(".link", () => openItem(items.find((item) => item.id === id)), id),
    ` ${name}: `, shown(before), " → ", shown(after),
  ];
  return card(
    "Better or worse",
    `than run ${comparison.run_id}`,
    el(
      "dl",
      el("dt.quiet", "Accuracy"),
      el("dd", `${percent(comparison.accuracy)} → ${percent(accuracy)}`),
      el("dt.quiet", "Cost, with memory's part"),
      el("dd", `${dollars(comparison.cost_before_usd)} → ${dollars(comparison.cost_after_usd)}`),
    ),
    folded("worse", comparison.worse, line, true),
    folded("better", comparison.better, line),
  );
}

function changesCard({ runId, counts, gone }) {
  const labels = { changed: "other answer", edited: "file edited", new: "new" };
  const bars = Object.entries(labels).map(([change, label]) => {
    const many = counts[change] ?? 0;
    return barRow(label, "accent", many / (items.length || 1), count(many), many > 0 && (() => showOnly({ change })));
  });
  return card("Since the run before", runId, bars, folded("gone from the input", gone, (id) => id));
}

function showOverview() {
  const { evaluation, changes, history } = overview;
  showHeading(overview);
  showTotals(overview);
  fill(byId("charts"), tallyCard("Status", "status"), tallyCard("Kind", "kind"), timeCard(), history.length > 1 && historyCard(overview));
  fill(byId("findings"), [
    evaluation && evaluationCard(evaluation),
    evaluation?.comparison && comparisonCard(evaluation.comparison, evaluation.accuracy),
    changes && changesCard(changes),
  ]);
}
