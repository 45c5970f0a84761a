// The agent's own desktop, live. The person can click and type in it.
import { h, occupy, React } from "../harness.js";
import { t } from "../language.js";
import { box, heading, outline, tag, waiting } from "../parts.js";
import { problem } from "../problems.js";
import { ask } from "../python.js";
import { useInput } from "./input.js";

const PANEL = "farhand-desktop";
const LIVE_MS = 120;
const WAITING_MS = 1000;

/** @typedef {import("../python.js").Failure} Failure */

/** @param {{size?: number}} props */
const ScreenIcon = ({ size = 16 }) =>
  outline(
    size,
    h("rect", { x: 1.5, y: 2.5, width: 13, height: 8.5, rx: 1.5 }),
    h("path", { d: "M8 11v2.5M5 13.5h6" }),
  );

/** The latest picture: null while there is no desktop. Python sends one only when the screen has changed. */
function usePicture() {
  const [state, setState] = React.useState(/** @type {{jpeg?: string | null, failure?: Failure}} */ ({}));
  React.useEffect(() => {
    const left = new AbortController();
    /** @param {number} [seen] */
    async function refresh(seen) {
      if (left.signal.aborted) return;
      const sight = await ask("desktop.look", { seen }, left.signal).catch((failure) =>
        setState({ failure }),
      );
      if (sight === null || sight?.jpeg) setState({ jpeg: sight?.jpeg ?? null });
      // A hidden tab gets no animation frames, so it asks nothing until it is looked at.
      setTimeout(() => requestAnimationFrame(() => refresh(sight?.stamp)), sight ? LIVE_MS : WAITING_MS);
    }
    refresh();
    return () => left.abort();
  }, []);
  return state;
}

/** @param {{jpeg: string}} props */
function Screen({ jpeg }) {
  const { pointer, keyboard, failure } = useInput();
  const hint = React.useId();
  return box(
    "stack",
    box(
      "screen",
      h("img", {
        src: `data:image/jpeg;base64,${jpeg}`,
        alt: t("desktop.title"),
        draggable: false,
        ...pointer,
      }),
      // Only a text field is given pasted text, and that of an input method.
      h("textarea", {
        "aria-label": t("desktop.keyboard"),
        "aria-describedby": hint,
        autoCapitalize: "off",
        spellCheck: false,
        ...keyboard,
      }),
    ),
    h("p", { id: hint, className: "fh-hint" }, t("desktop.hint")),
    problem(failure),
  );
}

function DesktopPage() {
  const { jpeg, failure } = usePicture();
  const absent = jpeg === null ? box("empty", h(ScreenIcon, { size: 28 }), t("desktop.none")) : waiting();
  return box(
    "root panel desktop",
    box(
      "stack",
      box("row", heading(t("desktop.title"), t("desktop.intro")), jpeg && tag(t("desktop.live"), "success")),
      problem(failure) ?? (jpeg ? h(Screen, { jpeg }) : absent),
    ),
  );
}

/** @param {any} ctx */
export function offerDesktop(ctx) {
  occupy(ctx, { name: "main", key: PANEL }, DesktopPage);
  occupy(
    ctx,
    { name: "sidebar.panellist", id: PANEL, order: 61, label: () => t("desktop.title") },
    ScreenIcon,
  );
}
