# The benchmark's settings on the apps that tools may be tuned on.
defaults: [standard]
app:
  - roundup
  - oscar
  - wagtail
  - ihatemoney
  - dokuwiki
  - nodered
  - h2
  - svgedit
  - tiddlywiki
  - todomvc
