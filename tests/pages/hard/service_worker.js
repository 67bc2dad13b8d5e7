addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => {
  event.respondWith(fetch(event.request).then((answer) => (answer.ok ? answer : new Response("Saved copy"))));
});
