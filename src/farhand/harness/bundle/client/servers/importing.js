// Registering hosts from the ssh config, or from a file that is named.
import { h, React, ui } from "../harness.js";
import { t } from "../language.js";
import { box, button, clipped, Dialog, matches, searchBox, submitting, tag } from "../parts.js";
import { answered, problem } from "../problems.js";
import { ask, useAction, useAnswer } from "../python.js";

/**
 * @typedef {{alias: string, address: string, registered: boolean, problem: string | null}} Candidate
 * @typedef {{chosen: Set<string>, setChosen: (aliases: Set<string>) => void}} Choice
 */

/** @param {Candidate} candidate */
const canImport = ({ registered, problem }) => !registered && !problem;

/** @param {{candidates: Candidate[]} & Choice} props */
function Candidates({ candidates, chosen, setChosen }) {
  const [search, setSearch] = React.useState("");
  if (!candidates.length) return box("empty", t("import.none"));
  const shown = candidates.filter(({ alias, address }) => matches(search, alias, address));

  /** @param {string} label @param {Candidate[]} group */
  function checkbox(label, group) {
    const aliases = new Set(group.filter(canImport).map(({ alias }) => alias));
    return h(ui.Checkbox, {
      label,
      disabled: !aliases.size,
      checked: aliases.size > 0 && aliases.isSubsetOf(chosen),
      onChange: (/** @type {boolean} */ on) =>
        setChosen(on ? chosen.union(aliases) : chosen.difference(aliases)),
    });
  }
  /** @param {Candidate} each @param {number} index */
  const row = (each, index) =>
    h(
      "li",
      { key: index },
      box(
        "row",
        checkbox(each.alias, [each]),
        clipped(each.address, "hint grow"),
        each.registered && tag(t("registered")),
      ),
      each.problem && h("p", { className: "fh-hint" }, each.problem),
    );
  return box(
    "stack",
    box("row", box("grow", checkbox(t("import.all"), shown)), searchBox(t("search"), search, setSearch)),
    h("ul", { className: "fh-records fh-candidates" }, shown.map(row)),
  );
}

/** @param {{onImported: (aliases: string[]) => void, onClose: () => void}} props */
export function ImportDialog({ onImported, onClose }) {
  const [typed, setTyped] = React.useState("");
  const [file, setFile] = React.useState("");
  const [chosen, setChosen] = React.useState(/** @type {Set<string>} */ (new Set()));
  /** @type {import("../python.js").Answer<Candidate[]>} */
  const scan = useAnswer("import.scan", { file });
  const { busy, failure, run, forget } = useAction();
  const cancel = React.useRef(/** @type {HTMLElement | null} */ (null));

  function rescan() {
    setFile(typed);
    setChosen(new Set());
    scan.reload();
    forget();
  }
  const register = () =>
    run(() =>
      ask("import.register", { file, aliases: [...chosen] })
        .then(() => onImported([...chosen]))
        .then(onClose),
    );
  const footer = h(
    React.Fragment,
    null,
    button(t("cancel"), onClose, { ref: cancel }),
    button(t("import.register", { count: chosen.size }), register, {
      variant: "primary",
      disabled: busy || !chosen.size,
    }),
  );
  // Escape, or a stray click beside the dialog, must not throw away what was typed or ticked.
  const leave = () => (typed || chosen.size ? cancel.current?.focus() : onClose());
  return h(
    Dialog,
    { title: t("import.title"), description: t("import.intro"), onClose: leave, footer },
    box(
      "stack",
      h(
        "form",
        { className: "fh-row", onSubmit: submitting(rescan) },
        h(ui.Input, {
          className: "fh-grow",
          "aria-label": t("import.file"),
          placeholder: t("import.filePlaceholder"),
          spellCheck: false,
          value: typed,
          onChange: (/** @type {any} */ event) => setTyped(event.target.value),
          "data-modal-autofocus": "",
        }),
        button(t("import.scan"), undefined, { type: "submit" }),
      ),
      problem(failure),
      answered(scan, (candidates) => h(Candidates, { candidates, chosen, setChosen })),
    ),
  );
}
