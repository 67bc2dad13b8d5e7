site_name: guisweep
strict: true
use_directory_urls: false
theme:
  name: material
  font: false  # The default loads fonts from Google.
  features: [content.code.copy, navigation.footer]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
extra_css: [extra.css]
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Home: index.md
  - Tutorials:
      - tutorials/compare-tools.md
      - tutorials/test-your-app.md
      - tutorials/keep-a-test.md
  - Guides:
      - guides/add-an-app.md
      - guides/properties.md
      - guides/exported-tests.md
      - guides/nightly-job.md
      - guides/recorded-tests.md
      - guides/goals.md
      - guides/add-a-tool.md
      - guides/tuning.md
      - guides/debugging.md
      - guides/cluster.md
      - guides/android.md
      - guides/firefox.md
  - Methods:
      - methods/tools.md
      - methods/scout.md
      - methods/learners.md
      - methods/requests.md
      - methods/ats.md
      - methods/ppo.md
      - methods/fuzzer.md
      - methods/webexplor.md
      - methods/outside-tools.md
      - methods/planning.md
      - methods/clickability.md
      - methods/bugs.md
      - methods/verdict.md
  - Reference:
      - reference/commands.md
      - reference/configuration.md
      - reference/app-file.md
      - reference/data-protection.md
      - reference/secrets.md
      - reference/tool-api.md
      - reference/scripts.md
      - reference/faults.md
      - reference/operations.md
      - reference/report.md
      - reference/report-page.md
      - reference/stored-data.md
      - reference/reliability.md
      - reference/coverage.md
      - reference/web-driver.md
      - reference/android.md
      - reference/benchmark.md
      - reference/bundled-apps.md
      - reference/language-models.md
  - Results:
      - results/bug-benchmark.md
      - results/web-benchmark.md
      - results/nightly-job.md
      - results/scout.md
      - results/learners.md
      - results/ppo.md
      - results/fuzzer.md
      - results/android.md
      - results/tuning.md
      - results/clickability.md
      - results/planners.md
      - results/goals.md
      - results/speed.md
      - results/chaos.md
  - glossary.md
  - Project:
      - contributing.md
      - architecture.md
