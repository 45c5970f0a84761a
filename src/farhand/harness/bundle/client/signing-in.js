// Signing in to a server from the page.

/** @param {any} _ctx */
export function offerSigningIn(_ctx) {}
