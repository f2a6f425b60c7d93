/** The scenario, as a program for an engine's command line. */
import * as whyrl from "whyrl";
import { scenario } from "./scenario.js";

console.log(JSON.stringify(scenario(whyrl)));
