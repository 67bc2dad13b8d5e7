// Repairs of a fleet's vans. The form is in a drawer.
import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { createApp } from "vue";
import { closeRecord, createRecord, deleteRecord, listRecords } from "./records.js";

const template = `
<el-tabs>
  <el-tab-pane label="Repairs">
    <el-button type="primary" @click="draft = {}; isOpen = true">Report damage</el-button>
    <el-table :data="records">
      <el-table-column v-for="key in ['name', 'kind', 'day', 'amount', 'status']" :prop="key" :label="key" sortable />
      <el-table-column v-slot="{ row }"><el-button @click="change(closeRecord, row)">Fixed</el-button><el-button type="danger" @click="change(deleteRecord, row)">Delete</el-button></el-table-column>
    </el-table>
  </el-tab-pane>
  <el-tab-pane label="Garages"><el-collapse><el-collapse-item v-for="name in ['Centre', 'Airport']" :title="name">Open on weekdays.</el-collapse-item></el-collapse></el-tab-pane>
</el-tabs>
<el-drawer v-model="isOpen" title="Damage" size="500px" destroy-on-close>
  <el-form ref="form" :model="draft" label-width="100px">
    <el-form-item label="What" prop="name" required><el-input v-model="draft.name" /></el-form-item>
    <el-form-item label="Van" prop="kind" required><el-select v-model="draft.kind"><el-option v-for="van in ['Blue', 'White', 'Long']" :value="van" /></el-select></el-form-item>
    <el-form-item label="Noticed" prop="day" required><el-date-picker v-model="draft.day" value-format="YYYY-MM-DD" /></el-form-item>
    <el-form-item label="Estimate" prop="amount" required><el-input-number v-model="draft.amount" :min="1" /></el-form-item>
    <el-form-item label="Urgency"><el-rate v-model="draft.urgency" /></el-form-item>
  </el-form>
  <template #footer><el-button @click="isOpen = false">Cancel</el-button><el-button type="primary" @click="save">Submit</el-button></template>
</el-drawer>`;

createApp({
  template,
  data: () => ({ records: [], draft: {}, isOpen: false, closeRecord, deleteRecord }),
  created() {
    this.change(listRecords);
  },
  methods: {
    async change(call, record) {
      this.records = await call(record);
    },
    save() {
      this.$refs.form.validate((isValid) => void (isValid && this.change(createRecord, this.draft).then(() => (this.isOpen = false))));
    },
  },
}).use(ElementPlus).mount("#app");
