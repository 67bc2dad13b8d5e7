# Wagtail of November 2023, with its real bugs.
defaults: [wagtail]
version: "5.2"
install: |
  set -e
  {python} -m uv venv --no-project --python {python} {cache}/env
  {python} -m uv pip install --compile-bytecode --python {cache}/env -r {bundled}/wagtail/requirements-5.2.txt
  test -f {bundled}/wagtail/settings.py  # named here, so that a change to it installs anew
  mkdir {cache}/project {cache}/data
  {cache}/env/bin/wagtail start stock {cache}/project
  WAGTAIL_DATA={cache}/data {cache}/env/bin/python {bundled}/wagtail/serve.py {cache}/project
bugs:
  two_locked_pages: /admin/reports/locked/\n.*MultipleObjectsReturned
  aging_pages_without_publisher: Failed lookup for key \[last_published_by_user\]
