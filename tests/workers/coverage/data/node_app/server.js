const { createServer } = require("node:http");

import("./pages.mjs").then(({ page }) => {
  createServer((request, answer) => answer.end(page(request.url))).listen(process.argv[2], "127.0.0.1");
});
