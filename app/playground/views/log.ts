/** The view of a user's own log: a file in, rules out. */
import { checkSize, MOST_BYTES } from "../../../eval/logs/parse/bytes.ts";
import type { LogFileOptions } from "../../../eval/logs/parse/read.ts";
import { type Html, html } from "../../page/html.ts";
import { commandView } from "../command.ts";
import { button, download, menu, onPress, partOf, show } from "../controls.ts";
import type { View } from "../view.ts";
import { foundView, summaryOf } from "./log-result.ts";

const SAMPLE = "sample.csv";

/** The options that the reader's messages speak of, under the command's names for them. */
const NAMES = {
  target: "The column of actions, or several",
  episode: "The column of episodes",
  encoding: "The encoding, if not UTF-8",
};
const LISTS = {
  features: "Only these columns",
  ignore: "Columns to leave out",
  keep: "Columns that are surely features",
  text: "Columns that are categories",
  missing: "Words for a missing value",
};

const CONTROLS = html`<div class="columns">
  <div>
    <label class="drop"
      >Drop a CSV, TSV or JSON Lines file here, or choose one. <input type="file" name="file"
    /></label>
    <div class="controls">${button("sample", "Try a sample")}</div>
    <p class="aside">
      The sample is 300 episodes of a half-trained agent that walks to a goal past lava. A row holds
      what is in the 5 cells beside and before it, and its action: turn left, turn right or go
      forward.
    </p>
    <div class="controls" data-part="choice" hidden>${menu("column", "The action is in", {})}</div>
    <details data-part="options">
      <summary>Options</summary>
      ${Object.entries({ ...NAMES, ...LISTS }).map(
        ([name, label]) =>
          html`<label
            >${label} <code>--${name}</code> <input type="text" name="${name}" autocapitalize="off"
          /></label>`,
      )}
      ${menu("decimal", html`The decimal mark <code>--decimal</code>`, { "": "as the file shows", ".": "point", ",": "comma" })}
      ${menu("letterCase", html`Upper and lower case <code>--letter-case</code>`, { "": "as the file shows", merge: "merge", keep: "keep" })}
      <div class="controls">${button("clear", "Clear the options")}</div>
    </details>
  </div>
  <div data-part="found">
    <p class="aside">The rules will be shown here.</p>
  </div>
</div>`;

function optionsIn(root: Element): LogFileOptions {
  const given = (name: string) => partOf<HTMLInputElement>(root, name).value.trim() || undefined;
  const list = (name: string) =>
    given(name)
      ?.split(",")
      .map((item) => item.trim());
  return Object.fromEntries([
    ...[...Object.keys(NAMES), "decimal", "letterCase"].map((name) => [name, given(name)]),
    ...Object.keys(LISTS).map((name) => [name, list(name)]),
  ]) as LogFileOptions;
}

/** The command that reads the same file in the same way. */
function commandFor(name: string, options: LogFileOptions, isSample: boolean): Html {
  const words = Object.entries(options).flatMap(([option, value]) =>
    value === undefined ? [] : `--${option === "letterCase" ? "letter-case" : option}=${value}`,
  );
  const path = name.startsWith("-") ? `./${name}` : name;
  return html`<h2>The same on the command line</h2>
    ${!isSample && html`<p class="aside">Copy ${name} into whyrl's folder first.</p>`}
    ${commandView(["rules", path, ...words], isSample ? [SAMPLE] : [])}`;
}

export const logView: View = {
  name: "Your own log",
  title: "Which rules does your agent follow?",
  lesson: {
    world: `Your own. Give a table with a row for each decision: what the agent saw, and the action that
      it took. The file never leaves this page.`,
    method: `Rules that predict the action are learned from four fifths of the rows, and tested on the
      rest. A rule's support is the rows in which it fires, and its agreement the share that it gets right.`,
    lookFor: `First, how often the rules match the agent: if seldom, the table lacks something that it sees.
      Then a rule that you would not want it to follow.`,
  },
  style: `
.drop { display: grid; gap: 0.6em; padding: 1.2em 1em; border: 2px dashed var(--soft); border-radius: 8px; background: var(--wash); }
.drop input { min-width: 0; }
.drop ::file-selector-button { font: inherit; }
[data-part="options"] label { display: block; margin: 0.5em 0; }
[data-part="options"] :is(input, select) { display: block; width: 100%; }
[data-part="options"] code { white-space: nowrap; }
[data-part="found"] table { width: 100%; }
@media (max-width: 30rem) { [data-part="found"] :is(th, td) { padding-inline: 0.25em; font-size: 0.85em; } }`,
  mount(root, { runner, announce }) {
    show(root, CONTROLS);
    const [learner, sampler] = [runner(), runner()];
    const [place, chooser] = [partOf(root, "found"), partOf<HTMLInputElement>(root, "file")];
    const [target, column] = [
      partOf<HTMLInputElement>(root, "target"),
      partOf<HTMLSelectElement>(root, "column"),
    ];
    const panel = partOf<HTMLDetailsElement>(root, "options");
    const fields = [...panel.querySelectorAll<HTMLInputElement>("input, select")];
    /** Options speak of one file's columns, so each file has its own, by its name. */
    const optionsOf = new Map<string, string[]>();
    let file: File | undefined;
    let sample: File | undefined;
    let rules = "";
    let turn = 0;

    const failed = (message: string) =>
      show(place, html`<p class="complaint" role="alert">${message}</p>`);
    function offerColumns(names: readonly string[]): void {
      const choices = names.map((name) => html`<option value="${name}">${name}</option>`);
      show(column, html`<option value="">(find it by its name)</option>`, choices);
      column.selectedIndex = names.indexOf(target.value) + 1;
      partOf(root, "choice").hidden = names.length === 0;
    }
    function setOptions(values: readonly string[] = []): void {
      fields.forEach((field, i) => (field.value = values[i] ?? ""));
      if (values.some(Boolean)) panel.open = true;
    }
    function take(chosen?: File): void {
      if (!chosen) return;
      // A sample that is still being played must not take this file's place.
      sampler.cancel();
      if (file)
        optionsOf.set(
          file.name,
          fields.map(({ value }) => value),
        );
      // Options that were set before any file was given are meant for the first of the user's own.
      if (file ?? chosen === sample) setOptions(optionsOf.get(chosen.name));
      file = chosen;
      offerColumns([]);
      void learn();
    }
    async function learn(): Promise<void> {
      if (!file) return;
      const [{ name, size }, mine] = [file, ++turn];
      learner.cancel();
      show(place, html`<progress aria-label="Learning"></progress>`);
      const bar = place.querySelector("progress")!;
      let bytes: Uint8Array;
      try {
        checkSize(size, MOST_BYTES);
        bytes = new Uint8Array(await file.arrayBuffer());
      } catch (error) {
        // A browser will not read a file again once it has changed.
        const isStale = error instanceof DOMException;
        const why = isStale
          ? "it has changed or moved since you chose it. Choose it again."
          : (error as Error).message;
        if (mine === turn) failed(`${name}: ${why}`);
        return;
      }
      // A long file may be read after a short one that was given later.
      if (mine !== turn) return;
      const options = optionsIn(root);
      learner.start(
        "rulesForLog",
        { name, bytes, options },
        {
          failed: (message) =>
            failed(
              message.includes("--target")
                ? `${message}. Or choose it at "The action is in".`
                : message,
            ),
          progress({ done, total }, [{ columns }]) {
            bar.value = done / total;
            if (columns) offerColumns(columns);
          },
          done(found) {
            rules = found.text;
            show(place, foundView(name, found), commandFor(name, options, file === sample));
            announce(summaryOf(name, found));
          },
        },
      );
    }
    const withSample = (done: (text: string) => void) => () =>
      sampler.start("sampleLog", undefined, { done });

    chooser.addEventListener("change", () => {
      take(chooser.files?.[0]);
      // Or the same file, once mended, could not be chosen again.
      chooser.value = "";
    });
    const isShown = () => !root.closest("[hidden]");
    // All of the window takes the file: one that is dropped a little off would replace the page.
    addEventListener("dragover", (event) => isShown() && event.preventDefault());
    addEventListener("drop", (event) => {
      const dropped = event.dataTransfer?.files[0];
      if (!dropped || !isShown()) return;
      event.preventDefault();
      take(dropped);
    });
    panel.addEventListener("change", () => void learn());
    column.addEventListener("change", () => {
      target.value = column.value;
      void learn();
    });
    onPress(root, "clear", () => {
      setOptions();
      void learn();
    });
    onPress(
      root,
      "sample",
      withSample((text) => take((sample = new File([text], SAMPLE)))),
    );
    onPress(
      root,
      SAMPLE,
      withSample((text) => download(SAMPLE, "text/csv", text)),
    );
    onPress(root, "save-rules", () => download("rules.txt", "text/plain", rules));
  },
};
