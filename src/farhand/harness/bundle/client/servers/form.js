// Adding a server, or changing one.
import { h, React, ui } from "../harness.js";
import { t } from "../language.js";
import { box, button, Dialog, Field, settingRow, submitting } from "../parts.js";
import { answered, problem } from "../problems.js";
import { ask, useAction, useAnswer } from "../python.js";
import { Peers } from "./peers.js";

/**
 * @typedef {"alias" | "host" | "user" | "port" | "identity" | "password" | "tags" | "description"} Text
 * @typedef {Record<Text, string> & {sign_in: string, trusted: boolean, sandbox: string, hop: string}} Values
 *   As typed. Python reads them.
 * @typedef {{alias?: string, onSaved: (alias: string) => void, onClose: () => void}} Props
 */

const WAYS_IN = /** @type {const} */ (["key", "password", "tailscale"]);
const SANDBOXES = /** @type {const} */ (["usual", "off", "on", "offline"]);

/** @param {{values: Values, stored: Values, isNew: boolean, set: (changes: Partial<Values>) => void}} props */
function Fields({ values, stored, isNew, set }) {
  const id = React.useId();
  /** @param {Text} name @param {object} [more] */
  const field = (name, more) =>
    h(Field, {
      label: t(`form.${name}`),
      value: values[name],
      onChange: (text) => set({ [name]: text }),
      ...more,
    });
  const hasPassword = stored.sign_in === "password";
  const credentials = {
    key: field("identity", { placeholder: "~/.ssh/id_ed25519", hint: t("form.identityHint") }),
    password: field("password", {
      type: "password",
      autoComplete: "new-password",
      required: !hasPassword,
      placeholder: hasPassword ? t("form.passwordKept") : "",
      hint: t("form.passwordHint"),
    }),
    tailscale: h("p", { className: "fh-hint" }, t("form.tailscaleHint")),
  };
  const login = [
    box(
      "pair",
      field("alias", {
        required: true,
        disabled: !isNew,
        placeholder: "web-1",
        autoFocus: isNew,
      }),
      field("host", { required: true, placeholder: "web-1.example.com", autoFocus: !isNew }),
    ),
    box("pair", field("user"), field("port", { inputMode: "numeric", placeholder: "22" })),
    h(ui.SegmentedControl, {
      id,
      label: t("form.signIn"),
      value: values.sign_in,
      options: WAYS_IN.map((value) => ({ value, label: t(`signIn.${value}`) })),
      onChange: (/** @type {string} */ way) => set({ sign_in: way }),
    }),
    h(
      "div",
      { key: values.sign_in, id: `${id}-${values.sign_in}-panel` },
      credentials[/** @type {keyof typeof credentials} */ (values.sign_in)],
    ),
  ];
  const trusted = t("form.trusted");
  return box(
    "stack",
    ...(stored.hop ? [h("p", { className: "fh-hint" }, t("form.hop", { way: stored.hop }))] : login),
    box("pair", field("description"), field("tags", { placeholder: "prod, web" })),
    box(
      "field",
      h("span", null, t("settings.sandbox")),
      h(ui.SegmentedControl, {
        id: `${id}-sandbox`,
        label: t("settings.sandbox"),
        value: values.sandbox,
        options: SANDBOXES.map((value) => ({ value, label: t(`sandbox.${value}`) })),
        onChange: (/** @type {string} */ sandbox) => set({ sandbox }),
      }),
      h("p", { id: `${id}-sandbox-${values.sandbox}-panel`, className: "fh-hint" }, t("hint.sandbox")),
    ),
    settingRow(
      trusted,
      t("form.trustedHint"),
      h(ui.Switch, {
        label: trusted,
        checked: values.trusted,
        onChange: (/** @type {boolean} */ on) => set({ trusted: on }),
      }),
    ),
  );
}

/** @param {Props} props */
export function ServerForm({ alias, onSaved, onClose }) {
  /** @type {import("../python.js").Answer<Values>} */
  const stored = useAnswer("servers.form", { alias });
  const [draft, setDraft] = React.useState(/** @type {Partial<Values>} */ ({}));
  const { busy, failure, run } = useAction();
  const discard = React.useRef(/** @type {HTMLElement | null} */ (null));
  const id = React.useId();

  const edits = Object.entries(draft).filter(
    ([name, value]) => stored.data?.[/** @type {Text} */ (name)] !== value,
  );
  const unsaved = edits.length > 0;
  /** @param {Partial<Values>} changes */
  const set = (changes) => setDraft({ ...draft, ...changes });
  const save = () =>
    run(() =>
      ask("servers.save", { alias, edits: Object.fromEntries(edits) })
        .then(onSaved)
        .then(onClose),
    );

  const footer = box(
    "stack grow",
    problem(failure),
    box(
      "row",
      h("span", { className: "fh-unsaved fh-grow", role: "status" }, unsaved && t("unsaved")),
      button(unsaved ? t("discard") : t("cancel"), onClose, { ref: discard }),
      button(t("save"), undefined, {
        type: "submit",
        form: id,
        variant: "primary",
        disabled: busy || !unsaved,
      }),
    ),
  );
  // Escape, or a stray click beside the dialog, must not throw away what was typed.
  const leave = () => (unsaved ? discard.current?.focus() : onClose());
  return h(
    Dialog,
    { title: alias ? t("form.editTitle", { alias }) : t("servers.add"), onClose: leave, footer },
    answered(stored, (data) =>
      h(
        "form",
        { id, className: "fh-stack", onSubmit: submitting(save) },
        h(Fields, { values: { ...data, ...draft }, stored: data, isNew: !alias, set }),
        !alias && h(Peers, { onPick: set }),
      ),
    ),
  );
}
