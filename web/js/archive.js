// Shows how far the download of an archive is. The form is posted as it stands, so
// that the browser saves the file straight to disk, whatever its size.
import { request } from "./page.js";

const form = document.querySelector("[data-archive]");
const [bar, status, button] = ["progress", "[role=status]", ".primary"].map((selector) => form.querySelector(selector));
let watching = false;

async function watch(ticket) {
  for (;;) {
    await new Promise((done) => setTimeout(done, 400));
    const progress = await (await request("/archive/progress?ticket=" + ticket)).json();
    if (progress.total) Object.assign(bar, { max: progress.total, value: progress.done });
    if (progress.failed) throw new Error(progress.status);
    status.textContent = progress.status;
    if (progress.ended) return;
  }
}

form.addEventListener("submit", async (event) => {
  if (watching) return event.preventDefault();
  watching = button.ariaDisabled = true;
  form.elements.ticket.value = crypto.randomUUID();
  bar.removeAttribute("value");
  bar.hidden = false;
  status.classList.remove("error");
  status.textContent = "Finding the cases…";
  try {
    await watch(form.elements.ticket.value);
  } catch (error) {
    bar.hidden = true;
    status.classList.add("error");
    status.textContent = error.message;
  }
  watching = button.ariaDisabled = false;
});
