import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { listRecords } from "./records.js";

/** Shows a React app, and gives it the server's records. */
export function mount(App) {
  function WithRecords() {
    const [records, setRecords] = useState([]);
    useEffect(() => void listRecords().then(setRecords), []);
    return <App records={records} setRecords={setRecords} />;
  }
  createRoot(document.getElementById("app")).render(<WithRecords />);
}
