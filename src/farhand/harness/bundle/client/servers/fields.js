// The fields of a server's form, group by group.
import { Choice, faulty } from "../forms.js";
import { h, ui } from "../harness.js";
import { t } from "../language.js";
import { box, Field, settingRow } from "../parts.js";
import { Containers, ParentMenu } from "./hops.js";
import { Peers } from "./peers.js";

/**
 * @typedef {"alias" | "host" | "user" | "port" | "identity" | "password" | "tags" | "description"
 *   | "as_user" | "container" | "enter"} Text
 * @typedef {"read_only_allowlist" | "sandbox_writable"} List
 * @typedef {Record<Text, string> & Record<List | "via", string | null> & Record<"trusted" | "via_root", boolean>
 *   & Record<"sandbox" | "always_ask" | "checkpoints", string>
 *   & {kind: (typeof KINDS)[number], sign_in: (typeof SIGN_INS)[number]}} Values As typed. Python reads them.
 * @typedef {object} Form
 * @property {Values} values
 * @property {Values} stored
 * @property {import("../forms.js").Faults} faults
 * @property {(changes: Partial<Values>) => void} set
 */

const KINDS = /** @type {const} */ (["login", "as_user", "container", "enter"]);
const SIGN_INS = /** @type {const} */ (["key", "password", "tailscale"]);
const SWITCHED = /** @type {const} */ (["usual", "off", "on"]);
const EXAMPLES = { as_user: "deploy", container: "api", enter: "kubectl exec -i pod --" };

/** @param {string} text */
const hint = (text) => h("p", { className: "fh-hint" }, text);

/** @param {Form} form @param {Text} name @param {object} [more] */
const field = ({ values, faults, set }, name, more) =>
  h(Field, {
    label: t(`form.${name}`),
    value: values[name],
    onChange: (text) => set({ [name]: text }),
    ...more,
    ...faulty(faults[name]),
  });

/** @param {string} label @param {string} about @param {boolean} checked @param {(on: boolean) => void} onChange */
const toggle = (label, about, checked, onChange) =>
  settingRow(label, about, h(ui.Switch, { label, checked, onChange }));

/** @param {Form} form */
function aliasField(form) {
  const isNew = !form.stored.alias;
  return field(form, "alias", { required: true, disabled: !isNew, placeholder: "web-1", autoFocus: isNew });
}

/** @param {Form} form */
function login(form) {
  const { values, stored, set } = form;
  const hasPassword = stored.sign_in === "password";
  const credentials = {
    key: field(form, "identity", { placeholder: "~/.ssh/id_ed25519", hint: t("form.identityHint") }),
    password: field(form, "password", {
      type: "password",
      autoComplete: "new-password",
      required: !hasPassword,
      placeholder: hasPassword ? t("form.passwordKept") : "",
      hint: t("form.passwordHint"),
    }),
    tailscale: hint(t("form.tailscaleHint")),
  };
  const host = { required: true, placeholder: "web-1.example.com", autoFocus: !!stored.alias };
  return box(
    "stack",
    field(form, "host", host),
    box("pair", field(form, "user"), field(form, "port", { inputMode: "numeric", placeholder: "22" })),
    h(
      Choice,
      {
        label: t("form.signIn"),
        value: values.sign_in,
        options: SIGN_INS.map((value) => ({ value, label: t(`signIn.${value}`) })),
        onChange: (way) => set({ sign_in: way }),
      },
      credentials[values.sign_in],
    ),
    !stored.alias && h(Peers, { onPick: set }),
  );
}

/** @param {Form} form @param {keyof typeof EXAMPLES} kind */
function hop(form, kind) {
  const { values, stored, faults, set } = form;
  const { via, via_root: asRoot } = values;
  const parent = h(ParentMenu, {
    via,
    of: stored.alias,
    fault: faults.via,
    onChange: (name) => set({ via: name }),
  });
  return box(
    "stack",
    parent,
    !!via &&
      kind !== "as_user" &&
      toggle(t("form.via_root"), t("form.via_rootHint"), asRoot, (on) => set({ via_root: on })),
    field(form, kind, { required: true, placeholder: EXAMPLES[kind], hint: t(`form.${kind}Hint`) }),
    kind === "container" &&
      via !== null &&
      h(Containers, {
        via,
        asRoot,
        chosen: values.container,
        onPick: (container) => set({ container, alias: values.alias || container }),
      }),
  );
}

/** A login stays a login, and a hop a hop: they have no field in common. @param {Form} form */
function wayIn(form) {
  const { values, stored, set } = form;
  const fields = values.kind === "login" ? login(form) : hop(form, values.kind);
  if (stored.alias && stored.kind === "login") return fields;
  const kinds = stored.alias ? KINDS.slice(1) : KINDS;
  const options = kinds.map((value) => ({ value, label: t(`kind.${value}`) }));
  return h(
    Choice,
    { label: t("form.kind"), value: values.kind, options, onChange: (kind) => set({ kind }) },
    fields,
  );
}

/** @param {Form} form @param {"sandbox" | "always_ask" | "checkpoints"} name
 * @param {readonly ((typeof SWITCHED)[number] | "offline")[]} choices */
const ownChoice = ({ values, set }, name, choices) =>
  h(
    Choice,
    {
      label: t(`own.${name}`),
      value: values[name],
      options: choices.map((value) => ({ value, label: t(`choice.${value}`) })),
      onChange: (choice) => set({ [name]: choice }),
    },
    hint(t(`hint.${name}`)),
  );

/** @param {Form} form @param {List} name */
function ownList({ values, stored, faults, set }, name) {
  const text = values[name];
  return box(
    "stack",
    toggle(t(`form.own.${name}`), t("form.ownListHint"), text !== null, (on) =>
      set({ [name]: on ? (stored[name] ?? "") : null }),
    ),
    text !== null &&
      h(Field, {
        label: t(`own.${name}`),
        hint: t(`hint.${name}`),
        lines: 2,
        value: text,
        onChange: (typed) => set({ [name]: typed }),
        ...faulty(faults[name]),
      }),
  );
}

/** Folded away, unless one of them is set. @param {Form} form */
function rarerSettings(form) {
  const { sandbox_writable, read_only_allowlist, checkpoints, always_ask } = form.stored;
  const open =
    (sandbox_writable ?? read_only_allowlist) !== null || checkpoints !== "usual" || always_ask !== "usual";
  return h(
    "details",
    { className: "fh-more", open },
    h("summary", null, t("form.more")),
    box(
      "stack",
      ownList(form, "sandbox_writable"),
      ownChoice(form, "checkpoints", SWITCHED),
      ownChoice(form, "always_ask", SWITCHED),
      ownList(form, "read_only_allowlist"),
    ),
  );
}

/** @param {Form} form */
export const fieldsOf = (form) =>
  box(
    "stack",
    aliasField(form),
    wayIn(form),
    box("pair", field(form, "description"), field(form, "tags", { placeholder: "prod, web" })),
    ownChoice(form, "sandbox", [...SWITCHED, "offline"]),
    toggle(t("form.trusted"), t("form.trustedHint"), form.values.trusted, (on) => form.set({ trusted: on })),
    rarerSettings(form),
  );
