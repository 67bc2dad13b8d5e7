// Expense claims. The form is in a modal, whose button is outside the form.
import { Button, DatePicker, Form, Input, InputNumber, Menu, Modal, Popconfirm, Select, Space, Switch, Table, Tag, Tooltip } from "antd";
import { useState } from "react";
import { mount } from "./mount.jsx";
import { closeRecord, createRecord, deleteRecord } from "./records.js";

const required = [{ required: true }];
const options = (...names) => names.map((value) => ({ value }));

mount(({ records, setRecords }) => {
  const [page, setPage] = useState("claims"), [isOpen, setOpen] = useState(false), [form] = Form.useForm();
  const save = ({ day, ...rest }) => createRecord({ ...rest, day: day.format("YYYY-MM-DD") }).then(setRecords).then(() => setOpen(false));
  const actions = (_, record) => (
    <Space>
      <Tooltip title="Pay it out"><Button onClick={() => closeRecord(record).then(setRecords)}>Approve</Button></Tooltip>
      <Popconfirm title="Sure?" onConfirm={() => deleteRecord(record).then(setRecords)}><Button danger>Delete</Button></Popconfirm>
    </Space>
  );
  const columns = ["name", "kind", "day", "amount"].map((key) => ({ title: key, dataIndex: key, sorter: (a, b) => (a[key] > b[key] ? 1 : -1) }));
  const status = { title: "status", dataIndex: "status", render: (text) => <Tag>{text}</Tag> };
  return (
    <>
      <Menu mode="horizontal" selectedKeys={[page]} onClick={({ key }) => setPage(key)} items={["claims", "alerts", "help"].map((key) => ({ key, label: key }))} />
      {page === "help" && <p>Claims are paid each month.</p>}
      {page === "alerts" && ["Mail", "Chat", "Phone", "Weekly digest"].map((name) => <p key={name}><Switch aria-label={name} /> {name}</p>)}
      {page === "claims" && <Button type="primary" onClick={() => setOpen(true)}>New claim</Button>}
      {page === "claims" && <Table rowKey="id" dataSource={records} columns={[...columns, status, { render: actions }]} />}
      <Modal title="New claim" open={isOpen} okText="Save" onOk={form.submit} onCancel={() => setOpen(false)} destroyOnHidden>
        <Form form={form} layout="vertical" onFinish={save} preserve={false}>
          <Form.Item label="Purpose" name="name" rules={required}><Input /></Form.Item>
          <Form.Item label="Category" name="kind" rules={required}><Select options={options("Travel", "Meals", "Books")} /></Form.Item>
          <Form.Item label="Spent on" name="day" rules={required}><DatePicker /></Form.Item>
          <Form.Item label="Total" name="amount" rules={required}><InputNumber min={1} max={5000} /></Form.Item>
          <Form.Item label="Labels" name="labels"><Select mode="tags" options={options("urgent", "client")} /></Form.Item>
          <Form.Item label="Has a receipt" name="receipt"><Switch /></Form.Item>
        </Form>
      </Modal>
    </>
  );
});
