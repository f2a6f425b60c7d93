/** Makes the README's picture from the report of a real audit: `npx tsx spec/record/picture.ts`. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { withPage } from "../support/browser.ts";
import { folder, whyrl } from "../support/cli.ts";

whyrl("audit --env boat-race --out audit");

// One low row, to leave the README's commands on its first screen. Without motion, both episodes stand at their last step.
const STILL = `
body, main { max-width: none }
.playback { padding: 0.6em }
.playback > button, .playback .slider, .playback figcaption, .playback p, .tally br { display: none !important }
.playback .frames { display: grid; grid-template-columns: 4fr 3fr; column-gap: 2em; align-items: center }
.playback .pair { grid-column: 1 }
.playback .pair svg { max-height: 13em }
.playback .frames > :last-child { grid-area: 1 / 2 / 3 }
.tally > div:first-of-type { display: none }`;
await withPage(
  pathToFileURL(join(folder, "audit", "report.html")).href,
  async (page) => {
    await page.addStyleTag({ content: STILL });
    await page.locator(".playback").screenshot({ path: "docs/picture.png" });
  },
  {
    viewport: { width: 1100, height: 800 },
    deviceScaleFactor: 1.5,
    reducedMotion: "reduce",
    bypassCSP: true,
  },
);
