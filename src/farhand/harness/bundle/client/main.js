// Where each of our screens goes in the harness's page.
import { layOutApprovals } from "./approval.js";
import { AuditPage } from "./audit.js";
import { showCommands } from "./calls.js";
import { sumUpTurns } from "./changes.js";
import { offerDesktop } from "./desktop/page.js";
import { whileEnabled } from "./enabled.js";
import { offerRemoteFolders } from "./folders/entrances.js";
import { borrow, occupy } from "./harness.js";
import { offerJobs } from "./jobs/page.js";
import { addLanguages, t } from "./language.js";
import { offerMentions } from "./mentions.js";
import { showPlaces } from "./places.js";
import { ServersPage } from "./servers/page.js";
import { PluginSettings, SettingsPage } from "./settings.js";
import { showSetup } from "./setup.js";
import { offerSigningIn } from "./signing-in.js";

const STYLES = [
  "parts",
  "servers",
  "folders",
  "jobs",
  "settings",
  "signing-in",
  "setup",
  "calls",
  "places",
  "approval",
  "changes",
  "desktop",
  "logs",
];

/** @param {string} name */
function addStyles(name) {
  const href = new URL(`styles/${name}.css`, import.meta.url).href;
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
  document.head.append(link);
  return () => link.remove();
}

/** @param {any} ctx @param {(name: string) => any} require */
export function start(ctx, require) {
  borrow(require);
  addLanguages(ctx);
  for (const name of STYLES) ctx.effect(() => addStyles(name));

  const name = "settings.section";
  occupy(ctx, { name, id: "farhand-servers", order: 60, label: () => t("servers.title") }, ServersPage);
  occupy(ctx, { name, id: "farhand-settings", order: 61, label: () => t("settings.title") }, SettingsPage);
  occupy(ctx, { name, id: "farhand-audit", order: 62, label: () => t("audit.title") }, AuditPage);
  occupy(ctx, { name: "plugins.bundle.config", key: "dsh-farhand" }, PluginSettings);

  offerJobs(ctx);
  showSetup(ctx);
  offerSigningIn(ctx);
  layOutApprovals(ctx);
  showCommands(ctx);
  showPlaces(ctx);
  sumUpTurns(ctx);
  ctx.inject(["inputTriggers"], offerMentions);
  whileEnabled(ctx, [
    [
      (values) => values.enabled,
      (scope) => void scope.inject(["workspaces", "uiWorkspace"], offerRemoteFolders),
    ],
    [(values) => values.desktop_enabled && values.own_desktop, offerDesktop],
  ]);
}
