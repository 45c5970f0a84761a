// The 0.2.1rc2 runtime packs its directory picker only inside another package, where the workspace
// controller cannot find it, and the web page then fails to load. Where that import fails, and only
// there, look for it from the package that holds it.
const { registerHooks } = require("node:module");

const MISSING = "@deepseek-ai/dsh-host-directory-picker";

registerHooks({
  resolve(specifier, context, next) {
    if (specifier !== MISSING) return next(specifier, context);
    try {
      return next(specifier, context);
    } catch {
      return next(specifier, { ...context, parentURL: next(`${MISSING}-browse`, context).url });
    }
  },
});
