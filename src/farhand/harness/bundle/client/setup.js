// What the page says of the plugin's own state.

/** @param {any} _ctx */
export function showSetup(_ctx) {}
