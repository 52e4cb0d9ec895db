const TURNS_OPEN = 3;

function readStep([who, kind, text, start, seconds, input, output]) {
  return { who: pool[who], kind: pool[kind], text: pool[text], start, seconds, input, output };
}

const endOf = (step) => step.start + (step.seconds ?? 0);
const timed = (s) => (s === null ? "?" : `${s.toFixed(s < 0.1 ? 3 : s < 10 ? 2 : 1)}s`);

/** Round ticks that reach the end of the slowest turn of any arm. */
function ticksOver(attempts) {
  const steps = attempts.flatMap((attempt) => attempt?.turns ?? []).flatMap((turn) => turn.steps);
  const end = steps.reduce((latest, step) => Math.max(latest, endOf(readStep(step))), 0) || 1;
  const power = 10 ** Math.floor(Math.log10(end / 4));
  const gap = [1, 2, 5, 10].map((factor) => factor * power).find((gap) => gap * 4 >= end);
  return Array.from({ length: Math.ceil(end / gap) + 1 }, (_, n) => +(n * gap).toPrecision(6));
}

const along = (seconds, ticks) => `${(100 * seconds) / ticks.at(-1)}%`;

function track(ticks, ...children) {
  return styled(make("span", "track", ...children), { backgroundSize: along(ticks[1], ticks) });
}

function bar(step, ticks) {
  const left = along(step.start, ticks);
  if (step.seconds === null) return styled(make("span", "untimed", "?"), { left });
  const background = data.colours[step.kind] ?? data.colours.other;
  return styled(make("span", "bar"), { left, width: along(step.seconds, ticks), background });
}

function stepRow(step, ticks) {
  const tokens = `, ${counted(step.input)} tokens in, ${counted(step.output)} out`;
  const when = `${step.who}: from ${timed(step.start)} for ${timed(step.seconds)}`;
  const cells = [make("span", "who", step.who), track(ticks, bar(step, ticks))];
  return make(
    "details",
    step.kind === "tool" ? "step tool" : "step",
    make("summary", "lane", cells, make("span", "kind", step.kind)),
    make("p", "aside", when, step.kind !== "tool" && tokens),
    step.text && make("pre", "", step.text),
  );
}

function axis(ticks) {
  const labels = ticks.map((t) => styled(make("span", "", `${t}s`), { left: along(t, ticks) }));
  return make("div", "lane", make("span"), make("span", "axis", labels));
}

function turnBody(turn, ticks) {
  if (!turn) return [make("p", "aside", "This turn was not reached.")];
  return [
    ...turn.steps.map((step) => stepRow(readStep(step), ticks)),
    turn.steps.length && axis(ticks),
    pool[turn.answer] && make("p", "answer", pool[turn.answer]),
    make("ul", "problems", turn.problems.map((problem) => make("li", "", pool[problem]))),
  ];
}

/** The first turn's card also carries the figures of the whole attempt. */
function card(attempt, arm, index, ticks) {
  const heading = make("h3", "", make("span", "name", armName(arm)));
  if (!attempt) return make("article", "", heading, make("p", "aside", "Not run."));
  if (index === 0) heading.append(...outcome(readCell(attempt.cell)).filter(Boolean));
  const totals = [attempt.totals, pool[attempt.reason]].filter(Boolean).join(" · ");
  const body = turnBody(attempt.turns[index], ticks);
  return make("article", "", heading, index === 0 && make("p", "aside", totals), body);
}

function turnSection(row, attempts, index, ticks) {
  const missed = attempts.filter((attempt) => attempt?.turns[index]?.passed === false).length;
  const ran = attempts.filter(Boolean).length;
  const flag = missed && make("span", "outcome bad", `✕ in ${missed} of ${ran} arms`);
  const number = make("span", "eyebrow", `Turn ${index + 1} of ${row.questions.length}`);
  const summary = make("summary", "", number, flag, make("p", "", pool[row.questions[index]]));
  const section = make("details", "turn", summary);
  const draw = () =>
    section.append(make("div", "cards", attempts.map((a, arm) => card(a, arm, index, ticks))));
  section.open = index < TURNS_OPEN;
  if (section.open) draw();
  else section.addEventListener("toggle", draw, { once: true });
  return section;
}

function noTimelines(row) {
  const ran = row.cells.some((cell) => !readCell(cell).outcomes.includes("not run"));
  const why = ran
    ? "This report has no room for this case's timelines. archlab show RUN CASE prints them."
    : "No attempt at this case has finished.";
  return [make("p", "", pool[row.preview]), make("p", "omission", why)];
}

function showRound(row, repeat) {
  const rounds = row.rounds ?? [];
  const round = rounds.find((round) => `${round.repeat}` === repeat) ?? rounds[0];
  const repeats = rounds.map((round) => round.repeat).sort((a, b) => a - b);
  const option = (n) => new Option(`repeat ${n + 1}`, n, false, n === round.repeat);
  byId("repeat").replaceChildren(...repeats.map(option));
  byId("repeat").hidden = !(round && data.repeated);
  byId("case-name").replaceChildren(row.name);
  const ticks = round && ticksOver(round.attempts);
  const turns = row.questions?.map((_, index) => turnSection(row, round.attempts, index, ticks));
  byId("turns").replaceChildren(...(turns ?? noTimelines(row)));
}
