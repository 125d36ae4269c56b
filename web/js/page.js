// What the other modules share: fetching parts of pages, and finishing them.

let toastTimer;

export function toast(message) {
  const element = document.getElementById("toast");
  element.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.textContent = ""), 6000);
}

// A background request does not count as activity, so an idle session still ends.
export const background = { "Countersign-Background": "1" };

// request is fetch that throws the server's own words when it is refused.
export async function request(url, options = {}) {
  let response;
  try {
    response = await fetch(url, { ...options, headers: { "Countersign-Script": "1", ...options.headers } });
  } catch (cause) {
    if (cause.name === "AbortError") throw cause;
    throw new Error("The service did not answer. Check your connection, and try again.", { cause });
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw Object.assign(new Error(problem.detail ?? `The service answered ${response.status}. Try again.`), { status: response.status });
}

// fill puts the part of a page that url returns into element.
export async function fill(element, url, options) {
  element.innerHTML = await (await request(url, options)).text();
  enhance(element);
}

const absolute = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const relative = new Intl.RelativeTimeFormat("en");
const units = [["day", 86400], ["hour", 3600], ["minute", 60]];

function showTimes(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    const date = new Date(time.dateTime);
    const seconds = (date - Date.now()) / 1000;
    const [unit, size] = units.find(([, size]) => Math.abs(seconds) >= size * (size > 60 ? 1.5 : 1)) ?? [];
    time.title = time.dateTime;
    if (!("relative" in time.dataset)) time.textContent = absolute.format(date);
    else if (unit) time.textContent = relative.format(Math.round(seconds / size), unit);
    else time.textContent = seconds > 5 ? "in under a minute" : "just now";
  }
}
setInterval(() => showTimes(document), 60_000);

export function enhance(root) {
  showTimes(root);
  for (const element of root.querySelectorAll("[data-load]")) {
    fill(element, element.dataset.load, { headers: background }).catch((error) => (element.textContent = error.message));
  }
  root.dispatchEvent(new Event("enhanced", { bubbles: true }));
}
