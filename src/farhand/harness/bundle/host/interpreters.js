// A Python on this computer that is new enough for Farhand.
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** Python 3's, as in pyproject.toml. */
const OLDEST_MINOR = 11;
const PATIENCE_MS = 30_000;
/** Its installer uses the second place, which a harness that was already running may not have on its PATH. */
const UVS = ["uv", join(homedir(), ".local", "bin", "uv")];
const PYTHONS = ["python3", "python", "py", ...[4, 3, 2, 1, 0].map((up) => `python3.${OLDEST_MINOR + up}`)];

/** @param {string} program @returns {Promise<string | undefined>} Nothing if it does not run. */
async function versionOf(program) {
  const options = { cwd: homedir(), timeout: PATIENCE_MS, windowsHide: true };
  const printed = await promisify(execFile)(program, ["--version"], options).catch(() => undefined);
  return printed && /\d+\.\d+\S*/.exec(printed.stdout + printed.stderr)?.[0];
}

/** uv comes first: it installs far quicker, and fetches a Python if there is none.
 * @returns {Promise<{command: string[], uv?: string}>} The command takes Python's own arguments. */
export async function findPython() {
  for (const uv of UVS) {
    const command = [uv, "run", "--quiet", "--no-project", "--python", `>=3.${OLDEST_MINOR}`, "python"];
    if (await versionOf(uv)) return { command, uv };
  }
  let older = "";
  for (const python of PYTHONS) {
    const version = await versionOf(python);
    if (!version) continue;
    if (Number(/^3\.(\d+)/.exec(version)?.[1]) >= OLDEST_MINOR) return { command: [python] };
    older ||= ` (${python} is ${version})`;
  }
  const message = `Install uv, or Python 3.${OLDEST_MINOR} or newer. The harness's PATH has neither${older}.`;
  throw Object.assign(new Error(message), { kind: "no-python" });
}
