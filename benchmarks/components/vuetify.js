// Deliveries to a warehouse. The form is on a page of its own, and marks no field as required.
import dayjs from "dayjs";
import { createApp } from "vue";
import { createVuetify } from "vuetify";
import * as components from "vuetify/components";
import "vuetify/styles";
import { closeRecord, createRecord, deleteRecord, listRecords } from "./records.js";

const template = `
<v-app><v-main>
  <v-tabs v-model="tab"><v-tab value="list">Deliveries</v-tab><v-tab value="about">About</v-tab></v-tabs>
  <p v-if="tab === 'about'">What comes in at the gate.</p>
  <v-form v-else-if="draft" class="pa-4" style="width: 500px" @submit.prevent="save">
    <v-text-field v-model="draft.name" label="Goods" :rules="rules" />
    <v-select v-model="draft.kind" label="Gate" :items="['East', 'West', 'Rail']" :rules="rules" />
    <v-date-input v-model="draft.day" label="Arrives" :rules="rules" />
    <v-number-input v-model="draft.amount" label="Pallets" :min="1" :rules="rules" />
    <v-combobox label="Notes" multiple chips />
    <v-switch label="Cooled" />
    <v-btn @click="draft = null">Cancel</v-btn> <v-btn type="submit" color="primary">Announce</v-btn>
  </v-form>
  <template v-else>
    <v-btn color="primary" @click="draft = {}">New delivery</v-btn>
    <v-data-table :items="records" :headers="headers">
      <template #item.id="{ item }"><v-btn @click="change(closeRecord, item)">Arrived</v-btn> <v-btn @click="change(deleteRecord, item)">Delete</v-btn></template>
    </v-data-table>
  </template>
</v-main></v-app>`;

createApp({
  template,
  data: () => ({
    tab: "list", records: [], draft: null, closeRecord, deleteRecord,
    rules: [(value) => Boolean(value) || "This field is required"],
    headers: ["name", "kind", "day", "amount", "status", "id"].map((key) => ({ key, title: key })),
  }),
  created() {
    this.change(listRecords);
  },
  methods: {
    async change(call, record) {
      this.records = await call(record);
    },
    async save(validation) {
      if (!(await validation).valid) return;
      await this.change(createRecord, { ...this.draft, day: dayjs(this.draft.day).format("YYYY-MM-DD") });
      this.draft = null;
    },
  },
}).use(createVuetify({ components })).mount("#app");
