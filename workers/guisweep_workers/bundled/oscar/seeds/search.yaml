# Searches for a book, and opens it.
- submit: button:text("Search")
  fields:
    "#id_q": compilers
- click: a[title="A tour of compilers"]
