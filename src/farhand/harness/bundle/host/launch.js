// Where the Python side and its state are. `farhand install` writes launch.json.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** @returns {{python?: string, home?: string}} Nothing if it is unreadable: local work must go on. */
function recorded() {
  try {
    return JSON.parse(readFileSync(new URL("../launch.json", import.meta.url), "utf8"));
  } catch {
    return {};
  }
}

const launch = recorded();
const chosen = process.env.FARHAND_HOME || launch.home || join(homedir(), ".farhand");

export const python = launch.python ?? "python3";
export const stateFolder = resolve(chosen.replace(/^~(?=$|[\\/])/, homedir()));
