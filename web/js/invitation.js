// The token comes in the fragment, which no server, proxy or log ever sees.
function takeToken() {
  if (!location.hash) return;
  document.getElementById("invitation").value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
}

takeToken();
addEventListener("hashchange", takeToken);
