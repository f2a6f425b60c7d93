/** The Autodiff view: a forward pass, a backward pass and Adam's update, one operation at a time. */
import { rowsOf, showShape } from "../../../lib/tensor.ts";
import { type Content, heading, type Html, html, tableFrom } from "../../page/html.ts";
import { digits } from "../../text/words.ts";
import { dial, partOf, show } from "../controls.ts";
import type { Named, Operation } from "../jobs/autodiff.ts";
import { stepper, stepThrough } from "../stepper.ts";
import type { View } from "../view.ts";

const FORMULAS: Record<string, Record<string, string>> = {
  forward: {
    z: "z = x W1ᵀ + b1",
    h: "h = max(0, z)",
    y: "y = h W2ᵀ + b2",
    e: "e = y − target",
    L: "L = e²",
  },
  backward: {
    e: "∂L/∂e = 2 e · ∂L/∂L",
    y: "∂L/∂y = ∂L/∂e",
    h: "∂L/∂h = ∂L/∂y W2",
    W2: "∂L/∂W2 = (∂L/∂y)ᵀ h",
    b2: "∂L/∂b2 = ∂L/∂y",
    z: "∂L/∂z = ∂L/∂h where z > 0, else 0",
    W1: "∂L/∂W1 = (∂L/∂z)ᵀ x",
    b1: "∂L/∂b1 = ∂L/∂z",
  },
};
const PASSES = { forward: "Forward", backward: "Backward", update: "Update" };

const titleOf = ({ pass, name, about }: Operation) => `${PASSES[pass]}: ${name}, for ${about}`;

/** Adam's formulas, with this update's bias corrections. */
const adamView = (about: string, { t, corrections }: NonNullable<Operation["adam"]>): Html =>
  html`m = 0.9 old m + 0.1 ∂L/∂${about}<br />
    v = 0.999 old v + 0.001 (∂L/∂${about})²<br />
    <span class="aside">Both means began at 0, so update ${t} corrects their bias:</span><br />
    corrected m = m / (1 − 0.9<sup>${t}</sup>) = m / ${digits(corrections[0])}<br />
    corrected v = v / (1 − 0.999<sup>${t}</sup>) = v / ${digits(corrections[1])}<br />
    new ${about} = ${about} − learning rate × corrected m / (√(corrected v) + 10<sup>−8</sup>)`;

/** A tensor's numbers, as a matrix. */
function matrix(tensor: Named): Html {
  const rows = tensor.shape.length > 1 ? rowsOf(tensor) : [tensor.data];
  const cells = Array.from(tensor.data, (value) => html`<span>${digits(value)}</span>`);
  return html`<span class="matrix" style="--across: ${rows[0].length}">${cells}</span>`;
}

const card = (tensor: Named): Html =>
  html`<figure data-tensor="${tensor.name}">
    <figcaption><strong>${tensor.name}</strong> ${showShape(tensor.shape)}</figcaption>
    ${matrix(tensor)}
  </figure>`;

/** Every tensor of the forward pass, with what is known of it after some operations. */
function tapeTable(operations: readonly Operation[], at: number): Html {
  const tensorsIn = (some: readonly Operation[]) =>
    some.flatMap(({ inputs, results }) => [...inputs, ...results]);
  const forward = operations.filter(({ pass }) => pass === "forward");
  const made = forward.map(({ about }) => about);
  const known = [
    ...tensorsIn(forward).filter(({ name }) => !made.includes(name)),
    ...tensorsIn(operations.slice(0, at + 1)),
  ];
  const cell = (name: string) => {
    const tensor = known.find((one) => one.name === name);
    return html`<td>${tensor && matrix(tensor)}</td>`;
  };
  const rows = [...new Set(tensorsIn(forward).map(({ name }) => name))].map((name) => {
    const isNow = name === operations[at].about;
    return html`<tr data-when="${isNow && "now"}">
      <th scope="row">${name}${isNow && " ◂"}</th>
      ${cell(name)}${cell(`∂L/∂${name}`)}
    </tr>`;
  });
  return tableFrom(["Tensor", "value", "gradient of L"].map(heading), rows, "The tape");
}

function operationView(operation: Operation, gain: Content): Html {
  const { pass, about, inputs, results, adam } = operation;
  return html`<h2>${titleOf(operation)}</h2>
    <p class="lead">${adam ? adamView(about, adam) : FORMULAS[pass][about]}</p>
    ${gain}
    <h3>It takes</h3>
    <div class="abreast">${inputs.map(card)}</div>
    <h3>It gives</h3>
    <div class="abreast">${results.map(card)}</div>`;
}

export const autodiffView: View = {
  name: "Autodiff",
  title: "How does a network learn?",
  lesson: {
    world: `One example, and a network of 2 inputs x, 3 hidden units and an output y. A unit's weighted
      sum is z, and it gives h = max(0, z). The error e is y − target, and the loss L is e².`,
    method: `Going forward, each operation is written on a tape. Reading the tape backwards, the chain
      rule gives L's gradient at every weight. Adam then moves the weights against it.`,
    lookFor: `Press Next, and check each number by its formula. A unit with z below 0 passes no gradient
      back. Adam's first update moves every weight that has a gradient by just the learning rate.`,
  },
  style: `
.matrix { display: inline-grid; grid-template-columns: repeat(var(--across), auto); gap: 0 0.7em; padding: 0 0.35em; vertical-align: middle;
  border: solid var(--soft); border-width: 0 2px; border-radius: 5px; text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.halves, .dials { display: grid; gap: 0 2em; }
.halves { grid-template-columns: repeat(auto-fit, minmax(min(24em, 100%), 1fr)); }
.dials { grid-template-columns: repeat(auto-fit, minmax(8.5em, 1fr)); }
[data-part="tape"] table { width: 100%; }
[data-part="tape"] th { white-space: nowrap; }
@media (max-width: 30rem) { [data-part="tape"] table { font-size: 0.72em; } }`,
  mount(root, { runner, announce }) {
    const signed = (value: number) => ({ min: -2, max: 2, step: 0.1, value });
    show(
      root,
      html`<div class="dials">
          ${dial("x1", "Input 1", signed(-0.5))}${dial("x2", "Input 2", signed(1))}
          ${dial("target", "Target", signed(1))}
          ${dial("rate", "Learning rate", { min: 0.01, max: 0.3, step: 0.01, value: 0.05 })}
          ${dial("earlier", "Earlier updates", { min: 0, max: 50, step: 1, value: 0 })}
        </div>
        ${stepper("Operation")}
        <div class="halves">
          <div data-part="operation"></div>
          <div data-part="tape"></div>
        </div>`,
    );
    let gain = "";
    const showOperations = stepThrough<Operation>(root, (operations, at) => {
      const gainView =
        operations[at].adam && html`<p data-part="gain"><strong>${gain}</strong></p>`;
      show(partOf(root, "operation"), operationView(operations[at], gainView));
      show(partOf(root, "tape"), html`<h2>The tape so far</h2>`, tapeTable(operations, at));
      announce(titleOf(operations[at]));
    });
    const worker = runner();
    const read = (name: string) => partOf<HTMLInputElement>(root, name).valueAsNumber;
    const compute = () =>
      worker.start(
        "autodiffStep",
        {
          x: [read("x1"), read("x2")],
          target: read("target"),
          learningRate: read("rate"),
          earlier: read("earlier"),
        },
        {
          done({ operations, before, after }) {
            const change = after < before ? "falls" : after > before ? "rises" : "goes";
            gain = `Once all weights have moved, the loss ${change} from ${digits(before)} to ${digits(after)}.`;
            showOperations(operations);
          },
        },
      );
    root.querySelector(".dials")!.addEventListener("input", compute);
    compute();
  },
};
