/** The Explain view. */
import { html } from "../../page/html.ts";
import { button, onPress, partOf, show } from "../controls.ts";
import type { View } from "../view.ts";

export const explainView: View = {
  name: "Explain",
  title: "What does the reward like?",
  lesson: "The policy plays one episode.",
  mount(root, { runner, announce }) {
    const worker = runner();
    let seed = 0;
    show(root, button("play", "Play"), html`<p data-part="story"></p>`);
    onPress(root, "play", () =>
      worker.start(
        "explainMap",
        { seed: seed++ },
        {
          done([story]) {
            show(partOf(root, "story"), `It ${story}.`);
            announce(`It ${story}.`);
          },
        },
      ),
    );
  },
};
