# The benchmark's apps. `app=split:NAME` sweeps over one of these lists.
# A change here needs a new version in benchmark.json.
train: [roundup, oscar, wagtail, ihatemoney, dokuwiki, nodered, h2, svgedit, tiddlywiki, todomvc]
train_old: [roundup_2_4_0, oscar_3_2_2, wagtail_5_2, tiddlywiki_5_2_2, nodered_2_2_2, svgedit_7_1_0]
validation: [datasette_0_55, mediawiki, pocketbase, openrefine, actual]
test:
  - sqlite_web_0_6_3
  - helpdesk_1_2
  - django_wiki_0_10
  - jsoneditor_9_1_0
  - optuna_dashboard_0_12
  - ungit_1_4_47
