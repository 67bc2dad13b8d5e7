// A PocketBase migration that makes two collections, with a few records.
migrate((app) => {
  const add = (collection, values) => {
    const record = new Record(collection, values);
    app.save(record);
    return record.id;
  };
  const shelves = new Collection({ type: "base", name: "shelves", fields: [{ type: "text", name: "name", required: true }] });
  app.save(shelves);
  const books = new Collection({
    type: "base",
    name: "books",
    fields: [
      { type: "text", name: "title", required: true },
      { type: "number", name: "pages", min: 1 },
      { type: "select", name: "state", values: ["in", "lent", "lost"] },
      { type: "relation", name: "shelf", collectionId: shelves.id, maxSelect: 1 },
      { type: "date", name: "due" },
      { type: "file", name: "cover", maxSelect: 1 },
    ],
  });
  app.save(books);
  const [novels, gardening] = ["Novels", "Gardening"].map((name) => add(shelves, { name }));
  add(books, { title: "Persuasion", pages: 249, state: "in", shelf: novels });
  add(books, { title: "Kidnapped", pages: 288, state: "lent", shelf: novels, due: "2024-05-01 12:00:00.000Z" });
  add(books, { title: "The Wild Garden", pages: 304, state: "in", shelf: gardening });
  add(app.findCollectionByNameOrId("users"), { email: "reader@example.com", password: $security.randomString(20) });
});
