// What is sown in a garden. The form is in a modal.
import { Accordion, Button, Group, MantineProvider, Modal, NumberInput, SegmentedControl, Select, Table, TagsInput, TextInput } from "@mantine/core";
import "@mantine/core/styles.css";
import { DatePickerInput } from "@mantine/dates";
import "@mantine/dates/styles.css";
import { isNotEmpty, useForm } from "@mantine/form";
import { useState } from "react";
import { mount } from "./mount.jsx";
import { closeRecord, createRecord, deleteRecord } from "./records.js";

function Sowing({ onSave }) {
  const initialValues = { name: "", kind: null, day: null, amount: "" };
  const form = useForm({ initialValues, validate: Object.fromEntries(Object.keys(initialValues).map((key) => [key, isNotEmpty("Required")])) });
  return (
    <form onSubmit={form.onSubmit(onSave)}>
      <TextInput label="Plant" withAsterisk {...form.getInputProps("name")} />
      <Select label="Bed" withAsterisk data={["Sunny", "Shaded", "Glasshouse"]} {...form.getInputProps("kind")} />
      <DatePickerInput label="Sown" withAsterisk {...form.getInputProps("day")} />
      <NumberInput label="Rows" withAsterisk min={1} {...form.getInputProps("amount")} />
      <TagsInput label="Pests" />
      <Button type="submit" mt="md">Sow</Button>
    </form>
  );
}

mount(({ records, setRecords }) => {
  const [isOpen, setOpen] = useState(false);
  const row = (record) => [record.name, record.kind, record.status, (
    <Group>
      <Button variant="light" onClick={() => closeRecord(record).then(setRecords)}>Harvest</Button>
      <Button color="red" onClick={() => deleteRecord(record).then(setRecords)}>Delete</Button>
    </Group>
  )];
  return (
    <MantineProvider>
      <Group><SegmentedControl data={["Spring", "Summer", "Autumn"]} /><Button onClick={() => setOpen(true)}>Add a plant</Button></Group>
      <Table data={{ head: ["Plant", "Bed", "Status"], body: records.map(row) }} />
      <Accordion>
        {["Soil", "Water"].map((topic) => <Accordion.Item key={topic} value={topic}><Accordion.Control>{topic}</Accordion.Control><Accordion.Panel>Not too much.</Accordion.Panel></Accordion.Item>)}
      </Accordion>
      <Modal opened={isOpen} onClose={() => setOpen(false)} title="A new plant">
        <Sowing onSave={(sowing) => createRecord(sowing).then(setRecords).then(() => setOpen(false))} />
      </Modal>
    </MantineProvider>
  );
});
