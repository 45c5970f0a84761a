// The bundle is a copy, so upgrading the Python package alone leaves the two at different versions.
import { readFileSync } from "node:fs";
import { own } from "./launch.js";

const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));

/** What to tell the person, if the Python side's version is not ours. @param {unknown} theirs */
export function mismatchWith(theirs) {
  if (theirs === version) return undefined;
  return (
    `Farhand's plugin is version ${version} but its Python side is ${theirs}, so nothing was done. ` +
    (own ? "Restart the harness." : "Run `farhand install`, then restart the harness.")
  );
}
