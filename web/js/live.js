// Keeps a page current. It waits at main's data-changes address, fetches the
// page again, and replaces each [data-live] region that the server now renders
// differently. What the person typed, opened or focused there is kept.
import { background, enhance, request, toast } from "./page.js";

const main = document.getElementById("main");
const rendered = new Map();
const regions = (page) => [...page.querySelectorAll("[data-live][id]")];
const pause = (ms) => new Promise((done) => setTimeout(done, ms));
const fieldKey = (field) => field.name + (field.matches("[type=radio], [type=checkbox]") ? "=" + field.value : "");
const fields = (region) => [...region.querySelectorAll("textarea, select, input:not([type=hidden])")];

function replace(old, fresh) {
  const typed = new Map(fields(old).map((field) => [fieldKey(field), field]));
  const focused = old.contains(document.activeElement) ? document.activeElement : null;
  old.replaceWith(fresh);
  for (const field of fields(fresh)) {
    const was = typed.get(fieldKey(field));
    if (!was) continue;
    Object.assign(field, { value: was.value, checked: was.checked });
    if (was === focused) field.focus({ preventScroll: true });
  }
  for (const { id } of old.querySelectorAll("details[open][id]")) document.getElementById(id)?.setAttribute("open", "");
  if (focused?.id) document.getElementById(focused.id)?.focus({ preventScroll: true });
  enhance(fresh);
}

async function refresh(signal) {
  const html = await (await request(location.href, { headers: background, signal })).text();
  // While a form is being signed, the page stays as the person saw it.
  if (document.querySelector("form[aria-busy=true]")) return;
  const page = new DOMParser().parseFromString(html, "text/html");
  main.dataset.changes = page.getElementById("main").dataset.changes;
  for (const fresh of regions(page)) {
    const old = document.getElementById(fresh.id);
    if (!old || rendered.get(fresh.id) === fresh.outerHTML) continue;
    rendered.set(fresh.id, fresh.outerHTML);
    replace(old, fresh);
    if (fresh.dataset.live) toast(fresh.dataset.live);
  }
}

async function watch(signal) {
  while (main.dataset.changes && !signal.aborted) {
    try {
      await request(main.dataset.changes, { headers: background, signal });
      await refresh(signal);
      await pause(1000);
    } catch (error) {
      // Signed out, suspended or erased: the page must not go on showing the case.
      if ([401, 403, 404, 410].includes(error.status)) return location.reload();
      await pause(2000);
    }
  }
}

export function follow() {
  for (const region of regions(document)) rendered.set(region.id, region.outerHTML);
  // A hidden tab gives up its connection, since a browser has only a few for each host.
  let watching;
  const restart = () => {
    watching?.abort();
    if (!document.hidden) watch((watching = new AbortController()).signal);
  };
  document.addEventListener("visibilitychange", restart);
  restart();
}
