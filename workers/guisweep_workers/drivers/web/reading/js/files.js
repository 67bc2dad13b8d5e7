// Gives a page files without the browser's chooser. Exported tests embed this file.

const MEDIA_TYPES = { png: "image/png", jpg: "image/jpeg", gif: "image/gif", webp: "image/webp", svg: "image/svg+xml", csv: "text/csv", json: "application/json", pdf: "application/pdf", zip: "application/zip" };
const EXAMPLE_SIGNS = /example|sample|template|beispiel|vorlage|exemple|modèle|ejemplo|plantilla|modelo|esempio|voorbeeld|示例|模板|サンプル/i;
const DOWNLOAD_WAIT = [0.05, 60]; // seconds, and how many times

const extensionOf = (name) => /\.(\w{1,8})$/.exec(name)?.[1].toLowerCase() ?? "";

function fileOf(name, base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new File([bytes], name, { type: MEDIA_TYPES[extensionOf(name)] ?? "text/plain" });
}

function transferOf(file) {
  const transfer = new DataTransfer();
  transfer.items.add(file);
  return transfer;
}

function giveFile(input, file) {
  input.files = transferOf(file).files;
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
}

/** The link to a file that the page offers as an example for a file input. */
function exampleFor(input) {
  const accepted = input.accept.toLowerCase().split(/[\s,]+/).filter(Boolean);
  return [...input.ownerDocument.links].find((link) => {
    const extension = extensionOf(link.download || link.pathname), isDownload = link.hasAttribute("download") || extension in MEDIA_TYPES;
    const isAccepted = accepted.some((entry) => entry === `.${extension}` || entry === MEDIA_TYPES[extension]);
    const isExample = EXAMPLE_SIGNS.test(`${link.textContent} ${link.pathname}`);
    const fits = isExample ? isAccepted || (isDownload && !(extension && accepted.length)) : isAccepted && link.hasAttribute("download");
    return fits && (link.origin === origin || link.protocol === "data:") && !isExcluded(link);
  });
}

function* uploadExample(input) {
  const link = exampleFor(input);
  if (!link) return false;
  let file;
  const named = async (response) => {
    const given = /filename="?([^";]+)/.exec(response.headers.get("content-disposition") ?? "")?.[1], blob = await response.blob();
    return response.ok && new File([blob], link.download || given || link.pathname.split("/").at(-1), { type: blob.type.split(";")[0] });
  };
  fetch(link.href).then(named).catch(() => false).then((result) => (file = result));
  for (let waits = 0; file === undefined && waits < DOWNLOAD_WAIT[1]; waits++) yield ["wait", DOWNLOAD_WAIT[0]];
  if (file) giveFile(input, file);
  return Boolean(file);
}

/** Many pages cover themselves with a drop zone once a file is over them, so the target is found again. */
function* dropFile(area, name, base64) {
  const doc = area.ownerDocument, isPage = area === doc.documentElement, dataTransfer = transferOf(fileOf(name, base64));
  if (!isPage) area.scrollIntoView({ block: "center", behavior: "instant" });
  const { x, y, width, height } = isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : boxOf(area);
  const [clientX, clientY] = [x + width / 2, y + height / 2];
  const send = (type) => (area.getRootNode().elementFromPoint(clientX, clientY) ?? area).dispatchEvent(new DragEvent(type, { dataTransfer, clientX, clientY, bubbles: true, cancelable: true, composed: true }));
  ["dragenter", "dragover"].forEach(send);
  yield ["settle"];
  ["dragover", "drop"].forEach(send);
}
