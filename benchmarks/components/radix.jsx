// Workshop bookings. The date is a button that opens a calendar, and Book stays disabled until all is chosen.
import * as Dialog from "@radix-ui/react-dialog";
import * as Popover from "@radix-ui/react-popover";
import * as Select from "@radix-ui/react-select";
import * as Slider from "@radix-ui/react-slider";
import * as Switch from "@radix-ui/react-switch";
import dayjs from "dayjs";
import { useState } from "react";
import { DayPicker } from "react-day-picker";
import "react-day-picker/style.css";
import { mount } from "./mount.jsx";
import "./radix.css";
import { closeRecord, createRecord, deleteRecord } from "./records.js";

function Booking({ onSave }) {
  const [name, setName] = useState(""), [kind, setKind] = useState(""), [day, setDay] = useState(), [amount, setAmount] = useState(0);
  const submit = (event) => (event.preventDefault(), onSave({ name, kind, day: dayjs(day).format("YYYY-MM-DD"), amount }));
  return (
    <form onSubmit={submit}>
      <p><label>Group <input value={name} onChange={(event) => setName(event.target.value)} /></label></p>
      <p>
        <label htmlFor="craft">Craft </label>
        <Select.Root onValueChange={setKind}>
          <Select.Trigger id="craft"><Select.Value placeholder="None yet" /></Select.Trigger>
          <Select.Portal>
            <Select.Content position="popper">
              <Select.Viewport>{["Pottery", "Weaving", "Joinery"].map((craft) => <Select.Item key={craft} value={craft}><Select.ItemText>{craft}</Select.ItemText></Select.Item>)}</Select.Viewport>
            </Select.Content>
          </Select.Portal>
        </Select.Root>
      </p>
      <p>
        <Popover.Root>
          <Popover.Trigger>{day ? dayjs(day).format("D MMMM YYYY") : "Pick a date"}</Popover.Trigger>
          <Popover.Portal><Popover.Content><DayPicker mode="single" selected={day} onSelect={setDay} /></Popover.Content></Popover.Portal>
        </Popover.Root>
      </p>
      <Slider.Root className="track" max={20} value={[amount]} onValueChange={([seats]) => setAmount(seats)}><Slider.Thumb aria-label="Seats" /></Slider.Root>
      <p><label>With lunch <Switch.Root /></label></p>
      <Dialog.Close>Cancel</Dialog.Close> <button disabled={!(name && kind && day && amount)}>Book</button>
    </form>
  );
}

mount(({ records, setRecords }) => {
  const [isOpen, setOpen] = useState(false);
  return (
    <Dialog.Root open={isOpen} onOpenChange={setOpen}>
      <h1>Workshops</h1>
      <details><summary>How it works</summary>A group books a craft for a day.</details>
      <Dialog.Trigger>Add a booking</Dialog.Trigger>
      <ul>
        {records.map((record) => (
          <li key={record.id}>
            {record.name}, {record.status} <button onClick={() => closeRecord(record).then(setRecords)}>Held</button>
            <button onClick={() => deleteRecord(record).then(setRecords)}>Delete</button>
          </li>
        ))}
      </ul>
      <Dialog.Portal>
        <Dialog.Overlay className="backdrop" />
        <Dialog.Content className="sheet" aria-describedby={undefined}>
          <Dialog.Title>A new booking</Dialog.Title>
          <Booking onSave={(booking) => createRecord(booking).then(setRecords).then(() => setOpen(false))} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
});
