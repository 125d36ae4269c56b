// Counts the flagged claims that still need a ruling, beside the Approve button.

function count() {
  const counter = document.getElementById("unruled");
  if (!counter) return;
  const left = document.querySelectorAll(".ruling:not(:has(:checked))").length;
  counter.textContent = left ? `Rule on ${left} flagged claim${left === 1 ? "" : "s"} first` : "";
}

document.addEventListener("change", count);
document.addEventListener("enhanced", count);
