/** The scenario and the workflows, as a program for an engine's command line. */
import * as whyrl from "whyrl";
import { scenario, workflows } from "./scenario.js";

console.log(JSON.stringify([scenario(whyrl), workflows(whyrl)]));
