const data = JSON.parse(document.getElementById("data").textContent);
const { pool } = data;
const byId = (id) => document.getElementById(id);

/** Strings become text nodes, so nothing in the data is ever parsed as markup. */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.flat().filter(Boolean));
  return element;
}

function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

function armName(arm) {
  const [name, background] = data.arms[arm];
  return [styled(make("span", "dot"), { background }), name];
}

function readCell(place) {
  const [passes, scored, outcomes, findings] = pool[place];
  return { passes, scored, outcomes, findings };
}

function outcome({ passes, scored, outcomes }) {
  const others = outcomes.filter((word) => !data.words.includes(word));
  const [tone, sign] = passes === scored ? ["good", "✓"] : passes ? ["mixed", "◐"] : ["bad", "✕"];
  const words = scored > 1 ? `${passes} of ${scored}` : data.words[passes ? 0 : 1];
  return [
    scored && make("span", `outcome ${tone}`, `${sign} ${words}`),
    ...others.map((word) => make("span", "outcome", word)),
  ];
}

const counted = (count) => count?.toLocaleString("en-US") ?? "?";
