// Start the app, then:
//
//     npm install && npx playwright install chromium
//     APP_URL=http://localhost:8000{{ app.start_path | urlencode }} npx playwright test
//
// CHROMIUM may name an installed browser, in place of Playwright's own.

import { defineConfig } from "@playwright/test";

export default defineConfig({
  workers: 1, // They share one app.
  timeout: 120_000,
  use: { launchOptions: { executablePath: process.env.CHROMIUM } },
});
