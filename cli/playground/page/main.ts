// The playground's page: joins the form, the drafts, the worker and the output.
import { copies, Draft } from './drafts.js';
import { element } from './elements.js';
import { EXAMPLES, FIRST_PIPELINE, KINDS } from './examples.js';
import { Form } from './form.js';
import { linkTo, problemIn } from './link.js';
import { PAGE_TARGETS } from './messages.js';
import { Output } from './output.js';
import { Picker } from './picker.js';
import { Runner } from './runner.js';

const example = element('example', HTMLSelectElement);
const resetButton = element('reset', HTMLButtonElement);
const stopButton = element('stop', HTMLButtonElement);
const link = element('link', HTMLInputElement);

const ownGroup = Object.assign(document.createElement('optgroup'), { label: 'Links and copies' });

const form = new Form(keep);
const output = new Output((failure) => form.goTo(failure));
const picker = new Picker(runOnPicture);
const runner = new Runner();
const address = location.href;
const linked = openLink();
let draft = linked ?? Draft.open();
let runs = 0;

/** A link has a draft of its own, so that it replaces none of the user's edits. */
function openLink(): Draft | undefined {
  const problem = problemIn(location.hash);
  return problem && new Draft('From a link', problem, location.hash);
}

function share(): void {
  Object.assign(link, { hidden: false, value: linkTo(form.read()) }).select();
  // Where the page may not write to the clipboard, the link is there to be copied.
  navigator.clipboard?.writeText(link.value).catch(() => undefined);
}

function keep(): void {
  draft = draft.save(form.read());
  output.compare(form.read());
  link.hidden = true;
  showName();
}

function showName(): void {
  const names = new Set([...(linked ? [linked.name] : []), ...copies(), draft.name]);
  const own = [...names].filter((name) => !EXAMPLES.has(name));
  if (own.join() !== Array.from(ownGroup.children, (it) => it.textContent).join())
    ownGroup.replaceChildren(...own.map((name) => new Option(name)));
  ownGroup.hidden = own.length === 0;
  example.value = draft.name;
  resetButton.disabled = !draft.isEdited;
  const wanted = draft === linked ? address : new URL(location.pathname, address).href;
  if (linked && location.href !== wanted) history.replaceState(null, '', wanted);
}

function show(): void {
  link.hidden = true;
  form.fill(draft.load());
  showName();
  void run();
}

async function run(): Promise<void> {
  const ticket = ++runs;
  form.unmark();
  const problem = form.read();
  output.begin();
  output.compare(problem);
  stopButton.disabled = false;
  stopButton.textContent = 'Stop';
  const outcome = await runner.run(problem, picker.file, (update) => output.update(update));
  if (ticket !== runs) return;
  stopButton.disabled = true;
  stopButton.textContent = 'Stop';
  output.end(outcome, problem);
  output.compare(form.read());
  if (outcome.type === 'failure') form.mark(outcome);
}

/** A new picture brings up a pipeline and a target that can run it. */
function runOnPicture(): void {
  if (picker.file) {
    if (form.read().kind !== 'image') draft = Draft.open(FIRST_PIPELINE);
    const problem = draft.load();
    if (!PAGE_TARGETS.includes(problem.target)) draft = draft.save({ ...problem, target: 'wasm' });
  }
  show();
}

function stop(): void {
  if (stopButton.disabled) return;
  stopButton.textContent = 'Stop now';
  output.stopping();
  runner.stop();
}

for (const [kind, { group }] of Object.entries(KINDS)) {
  const names = [...EXAMPLES].filter(([, problem]) => problem.kind === kind);
  const options = Object.assign(document.createElement('optgroup'), { label: group });
  options.append(...names.map(([name]) => new Option(name)));
  example.append(options);
}

example.append(ownGroup);

addEventListener('storage', showName);
addEventListener('hashchange', () => location.reload());
element('share', HTMLButtonElement).onclick = share;
example.onchange = () => {
  draft = linked?.name === example.value ? linked : Draft.open(example.value);
  show();
};
resetButton.onclick = () => {
  if (!confirm(`Discard your edits to "${draft.name}"?`)) return;
  draft = draft.discard();
  show();
};
element('run', HTMLButtonElement).onclick = run;
stopButton.onclick = stop;
addEventListener('keydown', (event) => {
  const isInField = event.target instanceof HTMLInputElement;
  if (event.key === 'Escape') stop();
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey || isInField)) return;
  event.preventDefault();
  void run();
});

show();
