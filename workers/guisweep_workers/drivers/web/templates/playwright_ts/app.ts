// The app's address and login. `app` opens the start page, logged in.

import { test as base } from "@playwright/test";
import { App, env } from "./guisweep";

export { env };

export const test = base.extend<{ app: App }>({
  viewport: { width: {{ size[0] }}, height: {{ size[1] }} },
  locale: "en-US",
{% if not app.verify_tls %}
  ignoreHTTPSErrors: true,
{% endif %}
{% if app.has_storage_state %}
  storageState: env("APP_STORAGE_STATE"),
{% endif %}
  app: async ({ page }, use) => {
    const app = new App(page, {
      url: {{ 'process.env.APP_URL || ' ~ text(app.url) if app.url else 'env("APP_URL")' }},
      otherOrigins: [{{ texts(app.origins) }}],
      cookies: {{ mapping(app.cookies) }},
      headers: {{ mapping(app.headers) }},
      missingCode: {{ app.missing_code | json }},
      chosenFiles: {{ app.chosen_files | json }},
      waitSeconds: {{ app.wait_seconds }},
      timerSeconds: {{ slow_seconds if app.has_slow_timers else 0 }},
      loginCheck: {{ app.login_check | json }},
    });
    await app.start();
{% for line in login %}
    {{ line }}
{% endfor %}
{% if login %}
    await app.reset();
{% endif %}
    await app.expectLoggedIn({{ "true" if login or app.has_storage_state }});
    await use(app);
  },
});
