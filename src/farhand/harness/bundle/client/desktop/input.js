// The person's mouse and keyboard on the picture of the agent's desktop, as calls to Python.
import { React } from "../harness.js";
import { ask } from "../python.js";

const BUTTONS = ["left", "middle", "right"];
const DRAG_PIXELS = 4;
const NOTCH_PIXELS = 100;
const MOST_SCROLLED = 20 * NOTCH_PIXELS;
/** Those that Python calls as the browser does, and that make no text. */
const NAMED_KEY = /^(Enter|Tab|Escape|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow\w+|F\d+)$/;

/** A Mac's command key does what ctrl does there.
 * @param {{ctrlKey: boolean, metaKey: boolean, altKey: boolean, shiftKey: boolean}} event */
function modifiersOf({ ctrlKey, metaKey, altKey, shiftKey }) {
  const held = { ctrl: ctrlKey || metaKey, alt: altKey, shift: shiftKey };
  return Object.entries(held).flatMap(([name, isDown]) => (isDown ? [name] : []));
}

/** In the picture's own pixels. @param {HTMLImageElement} image @param {{clientX: number, clientY: number}} event */
function pointOf(image, { clientX, clientY }) {
  const { left, top, width, height } = image.getBoundingClientRect();
  /** @param {number} share @param {number} size */
  const pixel = (share, size) => Math.max(0, Math.min(size - 1, Math.floor(share * size)));
  return [
    pixel((clientX - left) / width, image.naturalWidth),
    pixel((clientY - top) / height, image.naturalHeight),
  ];
}

/** What a key press is to Python. Null if it makes text, or is the browser's. @param {import("react").KeyboardEvent} event */
function combinationOf(event) {
  const modifiers = modifiersOf(event);
  const isShortcut = modifiers.some((name) => name !== "shift") && !event.getModifierState("AltGraph");
  const key = event.key === " " ? "space" : event.key;
  if (event.nativeEvent.isComposing || !(NAMED_KEY.test(key) || (isShortcut && event.key.length === 1)))
    return null;
  const combination = [...modifiers, key].join("+");
  return combination.toLowerCase() === "ctrl+shift+v" ? null : combination;
}

/** Handlers for the picture and for the text field that takes its keys. Calls go out in order, one at a time. */
export function useInput() {
  const [failure, setFailure] = React.useState(/** @type {import("../python.js").Failure | null} */ (null));
  const field = React.useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const state = React.useRef({
    queue: Promise.resolve(),
    pressedAt: /** @type {number[] | null} */ (null),
  }).current;

  /** @param {string} method @param {object} params */
  function send(method, params) {
    state.queue = state.queue.then(() =>
      ask(`desktop.${method}`, params).then(() => setFailure(null), setFailure),
    );
  }

  // React's own wheel listener is passive, and so could not keep the page from scrolling.
  const ref = React.useCallback((/** @type {HTMLImageElement | null} */ image) => {
    let turned = [0, 0];
    image?.addEventListener("wheel", (event) => {
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : NOTCH_PIXELS / 3;
      turned = [turned[0] + event.deltaX * unit, turned[1] + event.deltaY * unit];
      if (Math.max(...turned.map(Math.abs)) < NOTCH_PIXELS) return; // a touchpad sends many small steps
      const [right, down] = turned.map((pixels) =>
        Math.abs(pixels) < NOTCH_PIXELS
          ? 0
          : Math.round(Math.max(-MOST_SCROLLED, Math.min(MOST_SCROLLED, pixels))),
      );
      turned = [0, 0];
      send("scroll", { at: pointOf(image, event), right, down, modifiers: modifiersOf(event) });
    });
  }, []);

  const pointer = {
    ref,
    onContextMenu: (/** @type {import("react").MouseEvent} */ event) => event.preventDefault(),
    /** @param {import("react").PointerEvent<HTMLImageElement>} event */
    onPointerDown(event) {
      event.preventDefault();
      event.currentTarget.setPointerCapture(event.pointerId);
      field.current?.focus({ preventScroll: true });
      state.pressedAt = pointOf(event.currentTarget, event);
    },
    /** @param {import("react").PointerEvent<HTMLImageElement>} event */
    onPointerUp(event) {
      const [from, to, button] = [
        state.pressedAt,
        pointOf(event.currentTarget, event),
        BUTTONS[event.button],
      ];
      state.pressedAt = null;
      if (!from || !button) return;
      const modifiers = modifiersOf(event);
      const isDrag = button === "left" && Math.hypot(to[0] - from[0], to[1] - from[1]) > DRAG_PIXELS;
      if (isDrag) send("drag", { path: [from, to], modifiers });
      else send("click", { at: from, button, modifiers });
    },
  };

  /** @param {import("react").SyntheticEvent<HTMLTextAreaElement>} event */
  function sendText({ currentTarget, nativeEvent }) {
    if (/** @type {InputEvent} */ (nativeEvent).isComposing || !currentTarget.value) return;
    send("type", { text: currentTarget.value });
    currentTarget.value = "";
  }

  const keyboard = {
    ref: field,
    onInput: sendText,
    onCompositionEnd: sendText,
    /** @param {import("react").KeyboardEvent<HTMLTextAreaElement>} event */
    onKeyDown(event) {
      event.stopPropagation(); // the harness has shortcuts of its own
      const combination = combinationOf(event);
      if (!combination) return;
      event.preventDefault();
      if (combination === "shift+Escape") event.currentTarget.blur();
      else send("key", { combination });
    },
  };
  return { pointer, keyboard, failure };
}
