// What the page itself can do about a failure: sign in, edit or add the server, or open a sign-in address.
import { h, React } from "./harness.js";
import { t, translated } from "./language.js";
import { box, smallButton } from "./parts.js";
import { ask, useAction } from "./python.js";
import { ServerForm } from "./servers/form.js";

/** @typedef {import("./python.js").Failure} Failure */

const SIGNING_IN_HELPS = [
  ...["key-rejected", "second-factor", "password", "jump", "host-key-unknown", "not-signed-in"],
  "sudo-password",
];
const EDITING_HELPS = [
  ...["key-rejected", "key-unusable", "password", "unknown-name", "refused", "timeout", "unreachable"],
  ...["windows", "config", "tailscale", "no-tailscale", "container", "enter"],
];

/** sudo's failure has a `fix` only if it is about the password. @param {Failure} failure */
const causeOf = ({ kind, code, fix }) => (kind === "sudo" && fix ? "sudo-password" : (kind ?? code ?? ""));

/** @param {{failure: Failure, retry?: () => void}} props */
export function Remedies({ failure, retry }) {
  const { alias, fix } = failure;
  const cause = causeOf(failure);
  const [isEditing, setEditing] = React.useState(false);
  const [isMended, setMended] = React.useState(false);
  const signingIn = useAction();
  const onMended = retry ?? (() => setMended(true));
  const signIn = () => signingIn.run(() => ask("signin.start", { alias }).then(onMended));
  const edit = () => setEditing(true);

  const buttons = [
    alias &&
      SIGNING_IN_HELPS.includes(cause) &&
      smallButton(t("remedy.signIn"), signIn, { variant: "primary" }),
    alias && EDITING_HELPS.includes(cause) && smallButton(t("remedy.edit"), edit),
    cause === "FARHAND_UNKNOWN_SERVER" && smallButton(t("remedy.add"), edit),
    cause === "sign-in" &&
      fix?.startsWith("https://") &&
      smallButton(t("remedy.open"), () => window.open(fix, "_blank", "noopener,noreferrer")),
  ].filter(Boolean);
  if (!buttons.length) return null;

  function advice() {
    if (isMended) return t("remedy.mended");
    if (signingIn.busy) return t("asking.busy");
    if (!signingIn.failure || signingIn.failure.kind === "not-signed-in")
      return translated(`advice.${cause}`);
    return causeOf(signingIn.failure) === cause ? t("remedy.nothingAsked") : signingIn.failure.message;
  }
  return h(
    React.Fragment,
    null,
    h("p", { className: "fh-advice" }, advice()),
    box("row", ...buttons),
    isEditing &&
      h(ServerForm, { alias: alias ?? undefined, onSaved: onMended, onClose: () => setEditing(false) }),
  );
}
