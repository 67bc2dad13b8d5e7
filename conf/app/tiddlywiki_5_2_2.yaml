# TiddlyWiki of March 2022, with its real bugs.
defaults: [tiddlywiki]
version: "5.2.2"
install: |
  set -e
  {python} -I {bundled}/fetch_npm.py tiddlywiki@5.2.2 \
    59092f7f1d0dbdaaf86723e225c66e1d4dd755b96d35075827c7a7a1cbf877ac . {cache}/package
  node {cache}/package/tiddlywiki.js {cache}/package/editions/empty --output {cache}/site --build index
bugs:
  missing_tiddler_as_csv: reading 'fields'\)\s+at .*/csvtiddlers\.js
  cycle_past_its_operands: Linked List only accepts string values, not undefined
  unknown_module_property: Cannot find module named .* required by module '\S+/moduleproperty\.js
  copy_nothing: reading 'length'\)\s+at \S*copyToClipboard
  diff_of_nothing: Null input\. \(diff_main\)
