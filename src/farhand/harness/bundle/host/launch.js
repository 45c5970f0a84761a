// Where the Python side and its state are. `farhand install` writes launch.json. `dsh plugin add` brings the
// whole source instead, and setup.js makes an environment inside it, which so goes when the plugin does.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

const BUNDLE = resolve(import.meta.dirname, "..");

/** @returns {{python?: string, home?: string}} Nothing if it is unreadable: local work must go on. */
function recorded() {
  try {
    return JSON.parse(readFileSync(join(BUNDLE, "launch.json"), "utf8"));
  } catch {
    return {};
  }
}

function ownEnvironment() {
  const source = resolve(BUNDLE, "../../../..");
  if (join(source, "src/farhand/harness/bundle") !== BUNDLE) return undefined;
  const folder = join(source, ".python");
  const [programs, suffix] = process.platform === "win32" ? ["Scripts", ".exe"] : ["bin", ""];
  const [python, farhand] = ["python", "farhand"].map((name) => join(folder, programs, name + suffix));
  return { source, folder, python, farhand };
}

const launch = recorded();
const chosen = process.env.FARHAND_HOME || launch.home || join(homedir(), ".farhand");

/** The environment that the plugin sets up itself, if it has the source and was given no Python. */
export const own = launch.python ? undefined : ownEnvironment();
export const python = launch.python ?? own?.python ?? "python3";
export const remedy = own ? `delete ${own.folder} and restart the harness` : "run `farhand install`";
export const stateFolder = resolve(chosen.replace(/^~(?=$|[\\/])/, homedir()));
