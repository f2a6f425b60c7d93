/** Headless Firefox, by WebDriver BiDi. Playwright needs commands that the ESR release lacks. */
import { launch } from "puppeteer-core";
import { programPath } from "./programs.ts";

const OFFLINE = { "network.dns.disabled": true, "network.proxy.type": 0 };

/** Puppeteer's browser. It saves downloads in `downloads`. */
export const launchFirefox = (downloads) =>
  launch({
    browser: "firefox",
    executablePath: programPath("firefox-esr", "WHYRL_FIREFOX"),
    extraPrefsFirefox: {
      ...OFFLINE,
      "browser.download.folderList": 2,
      "browser.download.dir": downloads,
      "browser.download.alwaysOpenPanel": false,
    },
  });
