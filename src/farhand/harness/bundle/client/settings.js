// The settings of the gate and the desktop tools. A switch acts at once; what is typed waits for Save.
import { noteSettings } from "./enabled.js";
import { faulty, useDraft, useFresh } from "./forms.js";
import { h, React, ui } from "./harness.js";
import { t } from "./language.js";
import { box, button, Field, heading, settingRow, submitting } from "./parts.js";
import { answered, problem } from "./problems.js";
import { ask, useAction, useAnswer } from "./python.js";

/**
 * @typedef {"enabled" | "always_ask" | "sandbox" | "sandbox_offline" | "checkpoints"
 *   | "desktop_enabled" | "own_desktop" | "real_input"} Switch
 * @typedef {"read_only_allowlist" | "classifier_provider" | "classifier_model" | "max_image_dimension"
 *   | "blocked_processes" | "sandbox_writable"} Text
 * @typedef {object} Settings
 * @property {Record<Switch, boolean> & Record<Text, string>} values
 * @property {Partial<Record<Switch | Text, string>>} overridden The variable that decides it instead.
 * @property {Record<string, string[]>} exceptions By setting, the servers that have their own.
 * @property {string[]} warnings
 */

const EXCEPTIONS_NAMED = 5;

/** @param {string[]} aliases */
function exceptOn(aliases) {
  const named = aliases.slice(0, EXCEPTIONS_NAMED).join(", ");
  return t("settings.exceptions", { servers: aliases.length > EXCEPTIONS_NAMED ? `${named}…` : named });
}

/** @param {Settings} loaded */
function useControls(loaded) {
  const [{ values, overridden, exceptions }, setSettings] = React.useState(loaded);
  const draft = useDraft("settings", values);
  const { edits, seen, faults, form } = draft;
  const { busy, failure, run, forget } = useAction();
  React.useEffect(() => setSettings(loaded), [loaded]);
  React.useEffect(() => noteSettings(values), [values]);

  /** @param {object} changes */
  const store = (changes) => ask("settings.change", { changes, seen }).then(setSettings);
  async function save() {
    const review = await ask("settings.review", { changes: edits, seen });
    if (draft.passes(review)) await store(edits).then(draft.clear);
  }
  /** @param {Switch | Text} name */
  function hint(name) {
    const about = overridden[name]
      ? t("settings.overridden", { variable: overridden[name] })
      : t(`hint.${name}`);
    return exceptions[name]?.length ? `${about} ${exceptOn(exceptions[name])}` : about;
  }
  return {
    values,
    edits,
    form,
    busy,
    failure,
    unsaved: draft.unsaved,
    save: () => run(save),
    discard() {
      draft.clear();
      forget();
    },
    /** @param {Switch} name */
    toggle(name) {
      const label = t(`setting.${name}`);
      const onChange = (/** @type {boolean} */ on) => run(() => store({ [name]: on }));
      const control = h(ui.Switch, { label, checked: values[name], disabled: name in overridden, onChange });
      return settingRow(label, hint(name), control);
    },
    /** @param {Text} name @param {object} [more] */
    field: (name, more) =>
      h(Field, {
        label: t(`setting.${name}`),
        hint: hint(name),
        value: edits[name] ?? values[name],
        disabled: name in overridden,
        onChange: (text) => draft.set({ [name]: text }),
        ...more,
        ...faulty(faults[name]),
      }),
  };
}

/** @param {{settings: Settings}} props */
function SettingsForm({ settings }) {
  const { values, edits, form, toggle, field, unsaved, busy, failure, save, discard } = useControls(settings);
  const discardButton = React.useRef(/** @type {HTMLElement | null} */ (null));
  /** Escape would close Settings, and what was typed would look saved. @param {import("react").KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key !== "Escape" || !unsaved || event.nativeEvent.isComposing) return;
    event.preventDefault();
    discardButton.current?.focus();
  }
  const actions = box(
    "row actions",
    h("span", { className: "fh-unsaved fh-grow", role: "status" }, t("unsaved")),
    button(t("discard"), discard, { ref: discardButton }),
    button(t("save"), undefined, { type: "submit", variant: "primary", disabled: busy }),
  );
  return h(
    "form",
    { className: "fh-stack", ref: form, onSubmit: submitting(save), onKeyDown },
    ...settings.warnings.map((message) => problem({ kind: "unsafe", message })),
    toggle("enabled"),
    h("h3", { className: "fh-group" }, t("settings.sandbox")),
    toggle("sandbox"),
    values.sandbox && toggle("sandbox_offline"),
    (values.sandbox || "sandbox_writable" in edits) && field("sandbox_writable", { lines: 2 }),
    toggle("checkpoints"),
    h("h3", { className: "fh-group" }, t("settings.gate")),
    toggle("always_ask"),
    field("read_only_allowlist", { lines: 3 }),
    box("pair", field("classifier_provider"), field("classifier_model")),
    h("h3", { className: "fh-group" }, t("settings.desktop")),
    toggle("desktop_enabled"),
    toggle("own_desktop"),
    !values.own_desktop && toggle("real_input"),
    field("max_image_dimension", { inputMode: "numeric" }),
    field("blocked_processes", { lines: 3 }),
    (unsaved || failure) && box("stack save-bar", problem(failure), unsaved && actions),
  );
}

export function SettingsPage() {
  return box(
    "root stack section",
    heading(t("settings.title"), t("settings.intro")),
    answered(useFresh(useAnswer("settings.read")), (settings) => h(SettingsForm, { settings })),
  );
}

/** @param {{settings: Settings}} props */
function EnabledSwitch({ settings }) {
  const { toggle, failure } = useControls(settings);
  return box("stack", toggle("enabled"), problem(failure));
}

/** What the Plugins page shows. */
export function PluginSettings() {
  return box(
    "root stack",
    answered(useAnswer("settings.read"), (settings) => h(EnabledSwitch, { settings })),
  );
}
