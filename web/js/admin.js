// The administration's pages: a new key's token, and the policy's editor.
import { fill, toast } from "./page.js";

// A form with data-reveal="ID" shows its reply there, and leaves nothing in the history.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  const shown = document.getElementById(form.dataset.reveal);
  if (!shown) return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  const alert = form.querySelector("[role=alert]");
  alert.textContent = "";
  form.ariaBusy = "true";
  try {
    await fill(shown, form.getAttribute("action"), { method: "POST", body: new URLSearchParams(new FormData(form)) });
    form.reset();
    shown.focus();
    addEventListener("pagehide", () => shown.replaceChildren());
  } catch (error) {
    alert.textContent = error.message;
  }
  form.ariaBusy = null;
});

const draft = document.getElementById("draft");
const file = document.querySelector("[type=file]");

function selectLine(number) {
  const lines = draft.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  draft.focus();
  draft.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
  draft.scrollTop = (number - 1) * parseFloat(getComputedStyle(draft).lineHeight) - draft.clientHeight / 2;
}

async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    toast("Copied.");
  } catch {
    getSelection().selectAllChildren(source);
    toast("The browser would not copy it. It is selected, for you to copy.");
  }
}

document.addEventListener("click", ({ target }) => {
  const data = target.closest("button")?.dataset ?? {};
  if (data.copy) copy(document.getElementById(data.copy));
  if (data.line) selectLine(Number(data.line));
  if ("choose" in data) file.click();
});

const preview = () => draft.dispatchEvent(new Event("input", { bubbles: true }));

file?.addEventListener("change", async () => {
  const [chosen] = file.files;
  if (!chosen) return;
  try {
    if (chosen.size > 256 << 10) return toast("A policy is at most 256 KB.");
    draft.value = new TextDecoder("utf-8", { fatal: true }).decode(await chosen.arrayBuffer());
    preview();
  } catch {
    toast("That file is not UTF-8 text. Save it as UTF-8, and load it again.");
  } finally {
    file.value = "";
  }
});

if (draft) preview();
