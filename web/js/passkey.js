import { request } from "./page.js";

// The demo replaces ask, to offer its software passkey.
export const authenticator = { ask: askBrowser };

const refusals = {
  NotAllowedError: "The passkey prompt was closed or timed out, so nothing was signed. Try again.",
  InvalidStateError: "This device already holds one of your passkeys. Use another device or a security key.",
  SecurityError: "Passkeys work only at the service's public address. Open the console there.",
};

// askBrowser runs navigator.credentials.create or .get, from JSON to JSON.
export async function askBrowser(method, options) {
  if (!window.PublicKeyCredential?.parseRequestOptionsFromJSON) {
    throw new Error("Passkeys need a current browser, and an https or localhost address.");
  }
  const publicKey = method === "create"
    ? PublicKeyCredential.parseCreationOptionsFromJSON(options)
    : PublicKeyCredential.parseRequestOptionsFromJSON(options);
  try {
    return (await navigator.credentials[method]({ publicKey })).toJSON();
  } catch (cause) {
    throw new Error(refusals[cause.name] ?? `The passkey could not be used: ${cause.message}`, { cause });
  }
}

// submit posts fields, and goes through the passkey ceremony if the reply begins
// one. It returns the address to go on to.
export async function submit(url, fields, ask = authenticator.ask) {
  const post = async (to) => (await request(to, { method: "POST", body: fields })).json();
  const reply = await post(url);
  if (!reply.ceremony) return reply.location;
  const { method, options, state } = reply.ceremony;
  fields.set("state", state);
  fields.set("credential", JSON.stringify(await ask(method, options)));
  return (await post(reply.finish)).location;
}
