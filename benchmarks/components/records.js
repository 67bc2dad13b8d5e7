// What the apps share: their calls to the server, which takes a record only if it is complete.

export const listRecords = () => fetch("/records").then((response) => response.json());
const send = (method, path, body) => fetch(path, { method, body: JSON.stringify(body) }).then(listRecords);
export const createRecord = (record) => send("POST", "/records", record);
export const closeRecord = ({ id }) => send("PUT", `/records/${id}`, {});
export const deleteRecord = ({ id }) => send("DELETE", `/records/${id}`, {});
