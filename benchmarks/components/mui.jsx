// A library's loans. The dialog has no <form>, and names one missing field at a time.
import { Alert, Autocomplete, Button, Dialog, DialogActions, DialogContent, DialogTitle, List, ListItem, ListItemText, MenuItem, Slider, Stack, Tab, Tabs, TextField, Tooltip } from "@mui/material";
import { DatePicker, LocalizationProvider } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { useState } from "react";
import { mount } from "./mount.jsx";
import { closeRecord, createRecord, deleteRecord } from "./records.js";

function LoanDialog({ onSave, onClose }) {
  const [loan, setLoan] = useState({ name: "", kind: "", day: null, amount: "" }), [error, setError] = useState("");
  const bind = (key) => ({ value: loan[key], onChange: (event) => setLoan({ ...loan, [key]: event.target.value }) });
  function save() {
    const checks = { Title: loan.name, Branch: loan.kind, Return: loan.day?.isValid(), Copies: Number(loan.amount) > 0 };
    const missing = Object.keys(checks).find((label) => !checks[label]);
    if (missing) setError(`${missing} is required`);
    else onSave({ ...loan, day: loan.day.format("YYYY-MM-DD"), amount: Number(loan.amount) });
  }
  return (
    <Dialog open onClose={onClose} fullWidth>
      <DialogTitle>Lend a book</DialogTitle>
      <DialogContent>
        <Stack spacing={2} sx={{ mt: 1 }}>
          {error && <Alert severity="error">{error}</Alert>}
          <TextField label="Title" {...bind("name")} />
          <TextField select label="Branch" {...bind("kind")}>{["North", "Harbour", "Old town"].map((name) => <MenuItem key={name} value={name}>{name}</MenuItem>)}</TextField>
          <DatePicker label="Return" value={loan.day} onChange={(day) => setLoan({ ...loan, day })} />
          <TextField label="Copies" type="number" {...bind("amount")} />
          <Autocomplete options={["Fiction", "History"]} renderInput={(given) => <TextField {...given} label="Shelf" />} />
          <Slider aria-label="Wear" defaultValue={2} max={10} />
        </Stack>
      </DialogContent>
      <DialogActions><Button onClick={onClose}>Cancel</Button><Button variant="contained" onClick={save}>Save</Button></DialogActions>
    </Dialog>
  );
}

mount(({ records, setRecords }) => {
  const [tab, setTab] = useState(0), [isOpen, setOpen] = useState(false);
  return (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <Tabs value={tab} onChange={(_, chosen) => setTab(chosen)}><Tab label="Welcome" /><Tab label="Loans" /><Tab label="Hours" /></Tabs>
      {tab !== 1 && <p>{tab ? "Open from nine to five." : "The town library."}</p>}
      {tab === 1 && <Button variant="contained" onClick={() => setOpen(true)}>Lend</Button>}
      <List>
        {(tab === 1 ? records : []).map((record) => (
          <ListItem key={record.id}>
            <ListItemText primary={record.name} secondary={record.status} />
            <Tooltip title="It is back"><Button onClick={() => closeRecord(record).then(setRecords)}>Returned</Button></Tooltip>
            <Button color="error" onClick={() => deleteRecord(record).then(setRecords)}>Remove</Button>
          </ListItem>
        ))}
      </List>
      {isOpen && <LoanDialog onClose={() => setOpen(false)} onSave={(loan) => createRecord(loan).then(setRecords).then(() => setOpen(false))} />}
    </LocalizationProvider>
  );
});
