# Looks at a category, and at a book in it.
- click: aside a[href^="/catalogue/category/fiction"]
- click: a[title="The quiet harbour"]
- click: .breadcrumb a[href^="/catalogue/category/"]
- click: a[title="Winter stories"]
