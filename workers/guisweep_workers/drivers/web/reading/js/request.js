// Sends a bare request in the page's session. Exported tests embed this file, so it needs no other.

/** A token that this page keeps under a name like `pattern`: in a field, a cookie or its storage. */
function storedToken(pattern) {
  const named = [...document.querySelectorAll("input[name], meta[name]")].map((element) => [element.name, element.value ?? element.content]);
  const cookies = document.cookie.split("; ").map((pair) => [...new URLSearchParams(pair.replaceAll("+", "%2B"))][0] ?? []);
  const items = [localStorage, sessionStorage].flatMap((storage) => Object.entries(storage));
  const inJson = items.flatMap(([, text]) => [...text.matchAll(/"([^"]+)":"([^"]+)"/g)].map((match) => match.slice(1)));
  return [...named, ...cookies, ...items, ...inJson].find(([name, value]) => pattern.test(name) && /^[\w.~+/=:|-]{8,}$/.test(value))?.[1];
}

/** The value that this page has for a parameter or a header whose token was masked, if it has one. */
function freshToken(name) {
  const field = [...document.getElementsByName(name)].map((element) => element.value ?? element.content).find(Boolean);
  const urls = [location.href, ...[...document.querySelectorAll("[href], [action]")].map((element) => element.href ?? element.getAttribute("action"))];
  const inUrl = () => urls.map((url) => URL.parse(url, location.href)?.searchParams.get(name)).find(Boolean);
  return field ?? inUrl() ?? storedToken(/[cx]srf/i.test(name) ? /[cx]srf/i : /^(?!.*([cx]srf|refresh)).*(token|jwt)/i);
}

const withFreshToken = (name, value) => (value.includes("***") ? (freshToken(name) ?? value) : value);

/** A header keeps its scheme, as in "Bearer ***". */
const requestHeaders = ({ headers }) => ({
  accept: "text/html,*/*;q=0.8",
  ...Object.fromEntries(headers.map(([name, value]) => [name, value.replace("***", (mask) => freshToken(name) ?? mask)])),
});

function requestBody({ fields, body, contentType, files }) {
  const text = body?.replace(/"([^"]+)": ?"(\*{3})"/g, (_, name, mask) => `"${name}": ${JSON.stringify(withFreshToken(name, mask))}`);
  if (body !== null) return new Blob([text], { type: contentType || "application/json" });
  if (!fields.length) return null;
  const form = contentType.startsWith("multipart/") ? new FormData() : new URLSearchParams();
  for (const [name, value] of fields) {
    const bytes = Object.hasOwn(files, value) && Uint8Array.from(atob(files[value]), (character) => character.charCodeAt(0));
    form.append(name, value === "<no file>" ? new File([], "") : bytes ? new File([bytes], value) : withFreshToken(name, value));
  }
  return form;
}

/** Starts the request, and does not wait for it. `files` has the content of each upload, in Base64. */
function sendRequest(request) {
  const url = request.url.replace(/(?<=[?&])([^&=]+)=([^&]*\*{3}[^&]*)/g, (_, name, value) => `${name}=${encodeURIComponent(withFreshToken(decodeURIComponent(name), value))}`);
  if (URL.parse(url)?.origin !== origin) return false;
  const options = { method: request.method, headers: requestHeaders(request), body: requestBody(request), mode: "same-origin", cache: "no-store" };
  fetch(url, options).catch(() => {}); // The browser reports the failure.
  return true;
}
