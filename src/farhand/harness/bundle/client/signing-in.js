// The dialog in which ssh's and sudo's questions are answered, over whatever screen is open.
import { h, occupy, React, ui } from "./harness.js";
import { t } from "./language.js";
import { box, button, Dialog, Field, submitting, waiting } from "./parts.js";
import { problem } from "./problems.js";
import { ask, useAction } from "./python.js";

const PAUSES_MS = { idle: 1000, signingIn: 250, afterAFailure: 10_000 };
const TYPING_MS = 1500;

/**
 * @typedef {object} Question
 * @property {string} id
 * @property {"password" | "challenge" | "jump" | "passphrase" | "confirmation" | "notice" | "other" | "sudo"
 *   | "retry"} about
 * @property {string} text A server may have written it.
 * @property {boolean} was_wrong
 * @property {boolean} may_be_stored
 * @typedef {{id: string, alias: string, address: string, question: Question | null}} SignIn
 * @typedef {{current?: SignIn | null, count: number, not_stored?: string | null}} Seen
 */

/** Python asks only while a page keeps looking, so this goes on in a hidden tab. @returns {Seen} */
function useSignIns() {
  const [seen, setSeen] = React.useState(/** @type {Seen} */ ({ count: 0 }));
  React.useEffect(() => {
    const left = new AbortController();
    let typedAt = 0;
    const noteTyping = (/** @type {KeyboardEvent} */ { key }) => {
      typedAt = key === "Enter" ? 0 : Date.now();
    };
    async function look() {
      /** @type {Seen | undefined} */
      const now = await ask("signin.look", {}, left.signal).catch(() => undefined);
      if (left.signal.aborted) return;
      // Opening under the person's fingers would send the rest of their sentence to a server.
      const isTyping = Date.now() < typedAt + TYPING_MS;
      setSeen((before) => (isTyping && !before.current ? before : (now ?? { count: 0 })));
      setTimeout(look, PAUSES_MS[now ? (now.count ? "signingIn" : "idle") : "afterAFailure"]);
    }
    window.addEventListener("keydown", noteTyping, { capture: true, signal: left.signal });
    look();
    return () => left.abort();
  }, []);
  return seen;
}

/** @param {Question} question */
function quotation({ about, text }) {
  const source = about === "challenge" || about === "password" ? "server" : about === "jump" ? "jump" : "ssh";
  return h(
    "figure",
    { className: "fh-prompt" },
    h("figcaption", { className: "fh-caption" }, t(`asking.from.${source}`)),
    h("pre", { tabIndex: 0 }, text),
  );
}

/** @param {Question} question @param {string} alias */
function setback({ about, text, was_wrong }, alias) {
  if (about === "retry" && !was_wrong) return problem({ kind: "not-signed-in", message: text });
  const next = about === "retry" ? "refused" : about === "passphrase" ? "again" : "againWithCare";
  return was_wrong && problem({ kind: "wrong-answer", message: t(`asking.${next}`, { alias }) });
}

/** @param {{alias: string, question: Question, cancelling: import("./harness.js").Child}} props */
function QuestionForm({ alias, question, cancelling }) {
  const { id, about, may_be_stored } = question;
  const [typed, setTyped] = React.useState("");
  const [store, setStore] = React.useState(false);
  const [isSent, setSent] = React.useState(false);
  const { busy, failure, run } = useAction();
  const form = React.useRef(/** @type {HTMLFormElement | null} */ (null));
  React.useEffect(() => form.current?.querySelector("input")?.focus(), []);

  const text = about === "confirmation" ? "yes" : typed;
  const send = () => run(() => ask("signin.answer", { question: id, text, store }).then(() => setSent(true)));
  const isTyped = about !== "confirmation" && about !== "notice" && about !== "retry";
  const action = about === "confirmation" ? "asking.accept" : about === "retry" ? "retry" : "asking.send";
  return h(
    "form",
    { ref: form, className: "fh-stack fh-asking", onSubmit: submitting(send) },
    setback(question, alias),
    about === "sudo" && h("p", null, t("asking.sudoWants", { alias })),
    about !== "sudo" && about !== "retry" && quotation(question),
    about === "confirmation" && h("p", { className: "fh-hint" }, t("asking.compare")),
    isTyped &&
      h(Field, {
        label: t(`asking.${about}`),
        hint: t(about === "passphrase" ? "asking.staysHere" : "asking.private"),
        type: "password",
        required: about !== "challenge", // which may only say "Press Enter"
        value: typed,
        onChange: setTyped,
        "data-modal-autofocus": "",
      }),
    may_be_stored &&
      box(
        "field",
        h(ui.Checkbox, { label: t("asking.store"), checked: store, onChange: setStore }),
        h("p", { className: "fh-hint" }, t(about === "sudo" ? "asking.sudoKept" : "asking.loginKept")),
      ),
    problem(failure),
    box(
      "row asking-actions",
      cancelling,
      about !== "notice" &&
        button(t(action), undefined, { type: "submit", variant: "primary", disabled: busy || isSent }),
    ),
  );
}

/** @param {{signIn: SignIn, count: number}} props */
function SignInDialog({ signIn: { id, alias, address, question }, count }) {
  const cancel = (/** @type {object} */ which) => () => ask("signin.cancel", which).catch(() => {});
  const cancelling = h(
    React.Fragment,
    null,
    count > 1 && button(t("asking.cancelAll", { count }), cancel({})),
    button(t("cancel"), cancel({ sign_in: id })),
  );
  return h(
    Dialog,
    { title: t("asking.title", { alias }), description: address, onClose: cancel({ sign_in: id }) },
    question
      ? h(QuestionForm, { key: question.id, alias, question, cancelling })
      : box("stack", waiting(t("asking.busy")), box("row asking-actions", cancelling)),
  );
}

function SignIns() {
  const { current, count, not_stored: message } = useSignIns();
  if (current) return h(SignInDialog, { key: current.id, signIn: current, count });
  if (!message) return null;
  const onClose = () => ask("signin.dismiss").catch(() => {});
  return h(Dialog, { title: t("asking.signedIn"), onClose }, problem({ kind: "not-stored", message }));
}

/** @param {any} ctx */
export function offerSigningIn(ctx) {
  occupy(ctx, { name: "shell.overlay", id: "farhand-signing-in" }, SignIns);
}
