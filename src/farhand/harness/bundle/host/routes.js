// What the web page can reach. The harness admits a request under /api only with its own login
// cookie and from its own origin.
import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname, join, sep } from "node:path";
import { BridgeError, call } from "./bridge.js";
import { beginSetUp, needsSetUp, setUpState } from "./setup.js";

const CLIENT = join(import.meta.dirname, "..", "client");
const HEADERS = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

/** @type {Record<string, string>} */
const MEDIA_TYPES = { ".js": "text/javascript", ".css": "text/css", ".json": "application/json" };

/** @param {any} ctx @param {string} method @param {string} path
 * @param {(request: Request) => Promise<Response>} fetch */
function route(ctx, method, path, fetch) {
  ctx.connection.fetch.register({
    path: `/api/farhand/${path}`,
    methods: [method],
    requestBody: "buffered",
    fetch,
  });
}

/** The answer, if Python cannot give it. A browser opens only six connections, so no request may wait for
 * the set-up: the harness's own would wait behind it. @param {string} method */
function answerWithoutPython(method) {
  if (method === "setup.retry") beginSetUp();
  if (method === "setup.retry" || method === "setup.state") return { result: setUpState() };
  if (!needsSetUp()) return undefined;
  const message = "Farhand is setting up its Python side.";
  return { error: setUpState().failure ?? { message, code: "FARHAND_SETTING_UP" } };
}

/** @param {any} ctx @param {Request} request */
async function askPython(ctx, request) {
  // No form can send this type, and another origin's script may not.
  if (request.headers.get("content-type")?.split(";")[0] !== "application/json") {
    return new Response("The body must be application/json.", { status: 415 });
  }
  const body = await request.json().catch(() => null);
  if (!body?.method) return new Response("The body must be {method, params}.", { status: 400 });
  const answer = answerWithoutPython(body.method);
  if (answer) return Response.json(answer, { headers: HEADERS });
  const on = {
    /** @param {{mirror: string, title: string}} folder */
    workspace: async ({ mirror, title }) => void (await ctx.get("workspaceRegistry").create(mirror, title)),
  };
  try {
    // A closed tab cancels nothing: a change must not stop half way.
    const result = await call("page", { method: body.method, params: body.params ?? {} }, { on });
    return Response.json({ result }, { headers: HEADERS });
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    const { message, code, kind, fix, alias } = error;
    return Response.json({ error: { message, code, kind, fix, alias } }, { headers: HEADERS });
  }
}

/** One route for each file, so that no request can name another.
 * @param {any} ctx @param {Set<string>} served */
function serveClientFiles(ctx, served) {
  for (const file of readdirSync(CLIENT, { recursive: true, encoding: "utf8" })) {
    const type = MEDIA_TYPES[extname(file)];
    if (!type || served.has(file) || !/^[\w./\\-]+$/.test(file)) continue;
    served.add(file);
    route(ctx, "GET", `client/${file.replaceAll(sep, "/")}`, async () => {
      // An install that changes only the page needs no restart, and may have added files.
      if (file === "main.js") serveClientFiles(ctx, served);
      const headers = { ...HEADERS, "content-type": `${type}; charset=utf-8` };
      return new Response(await readFile(join(CLIENT, file), "utf8"), { headers });
    });
  }
}

/** @param {any} ctx */
export function serveThePage(ctx) {
  route(ctx, "POST", "call", (request) => askPython(ctx, request));
  serveClientFiles(ctx, new Set());
}
