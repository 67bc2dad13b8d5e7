// Sends a bare request in the page's session. Exported tests embed this file, so it needs no other.

/** The value that this page has for a parameter whose token was masked, or the mask if it has none. */
function freshToken(name, masked) {
  const field = [...document.getElementsByName(name)].map((element) => element.value ?? element.content).find(Boolean);
  const urls = [location.href, ...[...document.querySelectorAll("[href], [action]")].map((element) => element.href ?? element.getAttribute("action"))];
  return field ?? urls.map((url) => URL.parse(url, location.href)?.searchParams.get(name)).find(Boolean) ?? masked;
}

const withFreshToken = (name, value) => (value.includes("***") ? freshToken(name, value) : value);

function requestBody({ fields, body, contentType, files }) {
  if (body !== null) return new Blob([body], { type: contentType || "application/json" });
  if (!fields.length) return null;
  const form = contentType.startsWith("multipart/") ? new FormData() : new URLSearchParams();
  for (const [name, value] of fields) {
    const bytes = Object.hasOwn(files, value) && Uint8Array.from(atob(files[value]), (character) => character.charCodeAt(0));
    form.append(name, bytes ? new File([bytes], value) : withFreshToken(name, value));
  }
  return form;
}

/** Starts the request, and does not wait for it. `files` has the content of each upload, in Base64. */
function sendRequest(request) {
  const url = request.url.replace(/(?<=[?&])([^&=]+)=([^&]*\*{3}[^&]*)/g, (_, name, value) => `${name}=${encodeURIComponent(freshToken(decodeURIComponent(name), value))}`);
  if (URL.parse(url)?.origin !== origin) return false;
  const options = { method: request.method, body: requestBody(request), mode: "same-origin", cache: "no-store" };
  fetch(url, options).catch(() => {}); // The browser reports the failure.
  return true;
}
