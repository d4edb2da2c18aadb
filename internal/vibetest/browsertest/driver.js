// Drives one Chromium for package browsertest. A request and its answer are a line of JSON each, on
// standard input and output. It ends, and leaves nothing behind, when its input does.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const require = createRequire(new URL("../../../.tools/npm/", import.meta.url));
const [executablePath, patience] = process.argv.slice(2);
const loopback = ["127.0.0.1", "localhost"];

// The address bar's popups are pages of their own, which take a second of CPU time for each profile. Only
// the last list of features counts, so this one also has those that Playwright turns off on Linux.
const unwanted = [
  "WebUIOmniboxPopup", "WebUIOmniboxAimPopup",
  "AimEnabled", "AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints",
  "PaintHolding", "PreconnectToSearch", "SuppressFullscreenFromUnfocusedView", "ThirdPartyStoragePartitioning",
];

const home = mkdtempSync(join(tmpdir(), "vb"));
const browser = await require("playwright-core").chromium.launch({
  executablePath,
  env: { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8" },
  args: [
    `--host-resolver-rules=MAP * ~NOTFOUND, ${loopback.map((host) => "EXCLUDE " + host).join(", ")}`,
    "--no-proxy-server", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-features=" + unwanted.join(","),
  ],
});

// A target is a page, or a frame in one, with the profile that it belongs to.
const targets = [];
const add = (target) => targets.push(target) - 1;

async function newProfile({ width, height, dark, touch, scale, script }) {
  const context = await browser.newContext({
    viewport: { width, height }, colorScheme: dark ? "dark" : "light", hasTouch: touch, isMobile: touch,
    deviceScaleFactor: scale || 1, permissions: ["clipboard-read", "clipboard-write"], serviceWorkers: "block",
  });
  const faults = [];
  context.setDefaultTimeout(Number(patience));
  context.on("weberror", (error) => faults.push("threw " + error.error().stack));
  context.on("console", (message) => {
    if (/Content Security Policy|Trusted ?(Type|HTML|Script)/i.test(message.text())) faults.push(message.text());
  });
  // The resolver's rules stop these, also for an address in digits. A route would hold up every request of every page.
  context.on("request", (request) => {
    const { protocol, hostname } = new URL(request.url());
    if (/^https?:$/.test(protocol) && !loopback.includes(hostname)) faults.push("asked for " + request.url());
  });
  if (script) await context.addInitScript(script);
  return { context, faults };
}

async function newTab({ context, faults }) {
  const page = await context.newPage();
  return add({ context, faults, page, frame: page.mainFrame() });
}

const operations = {
  open: async (_, options) => newTab(await newProfile(options)),
  tab: newTab,
  async frame(target, selector) {
    const element = await target.frame.waitForSelector(selector);
    return add({ ...target, frame: await element.contentFrame() });
  },
  async close({ context, faults }) {
    await context.close();
    return faults;
  },
  go: ({ frame }, url) => frame.goto(url).then(() => null),
  async reload({ page, frame }) {
    if (frame === page.mainFrame()) return page.reload().then(() => null);
    // Waiting for a navigation would not do: a change of the history counts as one.
    await frame.evaluate("document.documentElement.dataset.leaving = ''; setTimeout(() => location.reload())");
    await frame.locator("html:not([data-leaving])").waitFor({ state: "attached" });
    return frame.waitForLoadState();
  },
  click: ({ frame }, selector) => frame.locator(selector).click(),
  rightClick: ({ frame }, selector) => frame.locator(selector).click({ button: "right" }),
  async point({ page, frame }, selector) {
    const { x, y, width, height } = await frame.locator(selector).filter({ visible: true }).first().boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2, { steps: 3 });
    return page.mouse.click(x + width / 2, y + height / 2, { delay: 150 });
  },
  async pick({ page, frame }, selector, path) {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), frame.locator(selector).click()]);
    return chooser.setFiles(path);
  },
  async download({ page, frame }, selector) {
    const [download] = await Promise.all([page.waitForEvent("download"), frame.locator(selector).click()]);
    return readFileSync(await download.path(), "utf8");
  },
  fill: ({ frame }, selector, text) => frame.locator(selector).fill(text),
  type: ({ page }, text) => page.keyboard.type(text),
  press: ({ page }, key) => page.keyboard.press(key),
  await: ({ frame }, selector, state) => frame.locator(selector).filter({ visible: true }).first().waitFor({ state }),
  count: ({ frame }, selector) => frame.locator(selector).filter({ visible: true }).count(),
  text: ({ frame }, selector) => frame.locator(selector).innerText(),
  eval: ({ frame }, expression) => frame.evaluate(expression),
  resize: ({ page }, width, height) => page.setViewportSize({ width, height }),
  dark: ({ page }, dark) => page.emulateMedia({ colorScheme: dark ? "dark" : "light" }),
  screenshot: ({ page }, path) => page.screenshot({ path, animations: "disabled" }).then(() => null),
  async cpu(target) {
    if (!target.meter) {
      target.meter = await target.context.newCDPSession(target.page);
      await target.meter.send("Performance.enable");
    }
    const { metrics } = await target.meter.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "ThreadTime").value;
  },
  async audit({ frame }) {
    if (!(await frame.evaluate("'axe' in window"))) await frame.evaluate(require("axe-core").source);
    const { violations } = await frame.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
    return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
  },
};

async function answer(line) {
  const { id, target, operation, args } = JSON.parse(line);
  try {
    console.log(JSON.stringify({ id, value: await operations[operation](targets[target], ...(args ?? [])) }));
  } catch (error) {
    console.log(JSON.stringify({ id, error: String(error.message) }));
  }
}

process.stdout.on("error", () => {}); // the tests may end before an answer does
for await (const line of createInterface({ input: process.stdin })) answer(line);
await browser.close();
rmSync(home, { recursive: true, force: true });
