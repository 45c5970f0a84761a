// Lists the sample project in the harness's sidebar, as if it had been added in the page.
export const inject = ["workspaceRegistry"];

/** @param {any} ctx @param {{path: string, title: string}} config */
export async function apply(ctx, { path, title }) {
  await ctx.workspaceRegistry.create(path, title);
}
